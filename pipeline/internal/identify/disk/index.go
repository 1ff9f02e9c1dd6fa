package disk

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"path/filepath"
)

// An Index is a file that only saves time. Its Subject says what it holds, and in which layout.
type Index struct{ Path, Subject string }

// Read returns nil if the file is absent, damaged, or of another subject.
func (i Index) Read() []byte {
	text, _ := ReadFile(i.Path)
	rest, ours := bytes.CutPrefix(text, []byte(i.Subject+"\n"))
	if !ours || len(rest) < 4 || binary.LittleEndian.Uint32(rest) != crc32.ChecksumIEEE(rest[4:]) {
		return nil
	}
	return rest[4:]
}

// Write reports whether the index was saved, which it is only into a folder that exists.
func (i Index) Write(body []byte) bool {
	head := binary.LittleEndian.AppendUint32([]byte(i.Subject+"\n"), crc32.ChecksumIEEE(body))
	defer noteRewritten(i.Path)
	return Exists(filepath.Dir(i.Path)) && Replace(i.Path, append(head, body...)) == nil
}
