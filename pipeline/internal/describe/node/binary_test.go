package node

import (
	"reflect"
	"testing"
)

func FuzzPack(f *testing.F) {
	f.Add("# above\na: &x [1, '2', {b: ~}] # beside\nc: *x\nd: {<<: {e: é}, f: []}\ng: |\n  text\n")
	f.Fuzz(func(t *testing.T, text string) {
		origin := &Origin{Name: "file"}
		if parsed := Parse([]byte(text), origin, &Problems{}); parsed != nil && !reflect.DeepEqual(Unpack(Pack(parsed), origin), parsed) {
			t.Errorf("%s came back as %s", parsed, Unpack(Pack(parsed), origin))
		}
	})
}
