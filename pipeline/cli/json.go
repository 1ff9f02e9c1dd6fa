package cli

import (
	"encoding/json"
	"io"

	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
)

// jsonLines prints the events of `run --json`. Its fields are a promise.
type jsonLines struct{ encoder *json.Encoder }

func newJSONLines(to io.Writer) jsonLines {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	return jsonLines{encoder}
}

func (l jsonLines) print(line any) { _ = l.encoder.Encode(line) } // a reader that has left does not end the run

func (l jsonLines) event(event engine.Event) {
	done, is := event.(engine.Finished)
	if !is {
		return
	}
	line := struct {
		Event   string        `json:"event"`
		Job     string        `json:"job"`
		State   history.State `json:"state"`
		Seconds float64       `json:"seconds,omitempty"`
		Reasons []string      `json:"reasons,omitempty"`
		Error   string        `json:"error,omitempty"`
	}{"job", done.Job.Name, done.State, done.Took.Seconds(), done.Reasons, ""}
	if done.Err != nil {
		line.Error = done.Err.Error()
	}
	l.print(line)
}

func (l jsonLines) summary(s engine.Summary) {
	l.print(struct {
		Event string `json:"event"`
		history.Counts
		Seconds float64 `json:"seconds"`
		Run     int     `json:"run,omitempty"`
	}{"summary", s.Counts, s.Took.Seconds(), s.ID})
}
