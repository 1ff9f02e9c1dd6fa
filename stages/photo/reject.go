package photo

import (
	"fmt"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

// A rejection is a row of the output rejected.
type rejection struct {
	File   string `col:"file" doc:"Its path below the folder."`
	Reason string `col:"reason" doc:"Why it cannot be read."`
}

// reject lists the photos that have a fault, or fails on them.
func (im *importer) reject(job *stage.Job, photos []*photo) error {
	bad := xslices.Filter(photos, func(p *photo) bool { return p.fault != "" })
	switch {
	case len(bad) == len(photos):
		return unreadable(job, photos, "")
	case im.Bad == "fail" && len(bad) > 0:
		return unreadable(job, photos, "\nTo leave such files out and list them, set bad: skip")
	case im.Bad == "fail":
		return nil
	case len(bad) > 0:
		job.Warnf("rejected %d of %d files; see why with: fovea show %s", len(bad), len(photos), im.Rejected.Origin())
	}
	return im.Rejected.Write(xslices.Map(bad, func(p *photo) rejection { return rejection{p.Name, p.fault} }), nil)
}

// unreadable names every photo that has a fault: in the error or, if they are many, in the log.
func unreadable(job *stage.Job, photos []*photo, remedy string) error {
	const mostNamed = 20
	var lines []string
	for _, p := range photos {
		if p.fault != "" {
			lines = append(lines, p.Origin+": "+p.fault)
		}
	}
	if len(lines) == 1 {
		return fmt.Errorf("%s%s", lines[0], remedy)
	}
	count := len(lines)
	if count > mostNamed {
		job.Logf("%s", strings.Join(lines, "\n"))
		lines = append(lines[:mostNamed], fmt.Sprintf("and %d more, which the log names", count-mostNamed))
	}
	return fmt.Errorf("%d of %d files cannot be read:\n  %s%s", count, len(photos), strings.Join(lines, "\n  "), remedy)
}
