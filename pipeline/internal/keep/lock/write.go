package lock

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

const version = 1

// Encode gives the bytes of the file. What all the jobs of a stage share is written once.
func (l *Lock) Encode() []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, "# Written by `fovea lock`, and checked by `fovea verify`.\nfovea lock %d\n", version)
	for _, argument := range l.Set {
		fmt.Fprintf(&text, "set %s\n", quote(argument))
	}
	for _, s := range l.Sources {
		fmt.Fprintf(&text, "\nsource %s %s %s\n", quote(s.Name), s.Mode, s.Digest)
		for line := range bytes.Lines(s.Files.Encode()) {
			fmt.Fprintf(&text, "  has %s", line)
		}
	}
	first := 0
	for i, job := range l.Jobs {
		if i+1 == len(l.Jobs) || l.Jobs[i+1].Stage != job.Stage {
			writeStage(&text, l.Jobs[first:i+1])
			first = i + 1
		}
	}
	return text.Bytes()
}

func writeStage(text *bytes.Buffer, jobs []Job) {
	shared := jobs[0].Facts
	for _, job := range jobs[1:] {
		shared = xslices.Filter(shared, func(fact string) bool { return slices.Contains(job.Facts, fact) })
	}
	writeFact := func(indent, fact string) {
		label, value, _ := strings.Cut(fact, "\t")
		fmt.Fprintf(text, "%sgiven %s\n", indent, strings.TrimSpace(label+": "+value))
	}
	fmt.Fprintf(text, "\nstage %s\n", quote(jobs[0].Stage))
	for _, fact := range shared {
		writeFact("  ", fact)
	}
	for _, job := range jobs {
		fmt.Fprintf(text, "  job %s\n    key %s\n", quote(job.Name), job.Key)
		for _, fact := range job.Facts {
			if !slices.Contains(shared, fact) {
				writeFact("    ", fact)
			}
		}
		if job.Unlisted {
			text.WriteString("    unpublished\n")
		}
		for _, output := range job.Outputs {
			fmt.Fprintf(text, "    out %s %s", output.Port, content.Listing{output.Item}.Encode())
		}
	}
}

func quote(text string) []byte { return content.AppendQuoted(nil, text) }
