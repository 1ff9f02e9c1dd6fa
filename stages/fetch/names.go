package fetch

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// findEncoding knows the web's names, as table.import does, and IANA's, which include the code pages of DOS.
func findEncoding(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(name)
	if err != nil {
		found, err = ianaindex.IANA.Encoding(name)
	}
	if err != nil || found == nil {
		return nil, fmt.Errorf("encoding %q is not known; try one such as cp850, windows-1252, shift_jis, gbk or euc-kr", name)
	}
	return found, nil
}

// A nameDecoder turns names whose encoding an archive does not state into UTF-8.
type nameDecoder struct {
	given encoding.Encoding // by the user, or nil
	// guessed is the first name that was decoded as cp437, the zip standard's default, for want of a stated encoding.
	guessed string
}

// inTar keeps the bytes unless an encoding is given, as tar does.
func (d *nameDecoder) inTar(name string) string {
	if d.given == nil {
		return name
	}
	decoded, _ := d.given.NewDecoder().String(name) // what does not fit becomes U+FFFD
	return decoded
}

// inZip takes a name that could be UTF-8 to be so, since macOS does not mark its own.
func (d *nameDecoder) inZip(name string, extra []byte) string {
	if stated := unicodePath(name, extra); stated != "" {
		return stated
	}
	if d.given != nil || utf8.ValidString(name) {
		return d.inTar(name)
	}
	decoded, _ := charmap.CodePage437.NewDecoder().String(name) // every byte has a letter
	if d.guessed == "" {
		d.guessed = decoded
	}
	return decoded
}

// unicodePath finds the name in UTF-8 that Info-ZIP, WinZip and WinRAR put among an entry's extra fields, or "".
func unicodePath(name string, extra []byte) string {
	const unicodePathID = 0x7075
	order := binary.LittleEndian
	// The field starts with its version and the checksum of the name that it stands for.
	start := string(order.AppendUint32([]byte{1}, crc32.ChecksumIEEE([]byte(name))))
	for len(extra) >= 4 {
		id := order.Uint16(extra)
		end := min(4+int(order.Uint16(extra[2:])), len(extra))
		stated, current := strings.CutPrefix(string(extra[4:end]), start)
		if id == unicodePathID && current && utf8.ValidString(stated) {
			return stated
		}
		extra = extra[end:]
	}
	return ""
}
