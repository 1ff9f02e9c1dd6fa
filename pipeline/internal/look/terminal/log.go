package terminal

import (
	"bytes"
	"io"
	"os"
	"strings"
)

// EndOfLog reads the last whole lines of a file that are within some bytes, as a terminal would leave them but without colours.
// cut counts the bytes before them.
func EndOfLog(path string, most int64) (text string, cut int64, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	cut, _ = file.Seek(-most, io.SeekEnd) // which fails, and so stays at the start, in a shorter file
	end, err := io.ReadAll(io.LimitReader(file, most))
	if partial, whole, found := bytes.Cut(end, []byte("\n")); cut > 0 && found && len(whole) > 0 {
		end, cut = whole, cut+int64(len(partial))+1
	}
	return LogText(end), cut, err
}

// LogText keeps of each line what follows its last carriage return, which is a progress bar's last state.
func LogText(text []byte) string {
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(string(text), "\uFFFD")) {
		line = strings.TrimRight(line, "\r\n")
		lines = append(lines, Clean(Unstyle(line[strings.LastIndexByte(line, '\r')+1:])))
	}
	return strings.Join(lines, "\n")
}
