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
		Ran     *int          `json:"rows_ran,omitempty"`
		Reused  *int          `json:"rows_reused,omitempty"`
	}{Event: "job", Job: done.Job.Name, State: done.State, Seconds: done.Took.Seconds(), Reasons: done.Reasons}
	inParts := !done.Rows.Family.IsZero()
	line.Ran, line.Reused = counted(done.Rows.Ran, inParts), counted(done.Rows.Reused, inParts)
	if done.Err != nil {
		line.Error = done.Err.Error()
	}
	l.print(line)
}

// counted keeps a count of 0 apart from none.
func counted(n int, known bool) *int {
	if known {
		return &n
	}
	return nil
}

func (l jsonLines) summary(s engine.Summary) {
	l.print(struct {
		Event string `json:"event"`
		history.Counts
		Seconds float64 `json:"seconds"`
		Run     int     `json:"run,omitempty"`
		Vouched int     `json:"vouched,omitempty"`
	}{"summary", s.Counts, s.Took.Seconds(), s.ID, s.Vouched})
}
