package execute

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A scrubber hides the values of pass_env, even one that arrives in two pieces.
type scrubber struct {
	to      io.Writer
	secrets []secret // longest first
	held    []byte
}

type secret struct{ value, mask []byte }

// shortestSecret keeps a value such as 1 from blotting out a log.
const shortestSecret = 4

func scrub(to io.Writer, names []string) *scrubber {
	s := &scrubber{to: to}
	for _, name := range names {
		if value := os.Getenv(name); len(value) >= shortestSecret {
			s.secrets = append(s.secrets, secret{[]byte(value), []byte("[$" + name + "]")})
		}
	}
	slices.SortStableFunc(s.secrets, func(a, b secret) int { return len(b.value) - len(a.value) })
	return s
}

func (s *scrubber) Write(data []byte) (int, error) {
	if len(s.secrets) == 0 {
		return s.to.Write(data)
	}
	s.held = append(s.held, data...)
	return len(data), s.pass(false)
}

func (s *scrubber) flush() error { return s.pass(true) }

// pass writes what is held, up to anything that more bytes could make a secret.
func (s *scrubber) pass(last bool) error {
	var out []byte
	for len(s.held) > 0 {
		i := slices.IndexFunc(s.secrets, func(each secret) bool {
			return bytes.HasPrefix(s.held, each.value) || !last && bytes.HasPrefix(each.value, s.held)
		})
		if i < 0 {
			out, s.held = append(out, s.held[0]), s.held[1:]
		} else if len(s.held) >= len(s.secrets[i].value) {
			out, s.held = append(out, s.secrets[i].mask...), s.held[len(s.secrets[i].value):]
		} else {
			break
		}
	}
	if len(out) == 0 {
		return nil
	}
	_, err := s.to.Write(out)
	return err
}

// Annotate adds a line of Fovea's own to a log, if it can.
func Annotate(log, line string) {
	if file, err := disk.Append(log); err == nil {
		_, _ = file.Write([]byte("fovea: " + line + "\n"))
		_ = file.Close()
	}
}

// tail returns the end of a log.
func tail(path string) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	_, _ = file.Seek(-16<<10, io.SeekEnd) // which fails, and so stays at the start, in a shorter file
	text, _ := io.ReadAll(file)
	return lastLines(text, 20)
}

// lastLines keeps of each line what a terminal would show after its last carriage return.
func lastLines(text []byte, n int) (lines []string) {
	for line := range strings.Lines(strings.TrimRight(string(text), "\r\n")) {
		line = strings.TrimRight(line, "\r\n")
		lines = append(lines, line[strings.LastIndex(line, "\r")+1:])
	}
	return lines[max(0, len(lines)-n):]
}
