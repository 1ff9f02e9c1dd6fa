package ref

import (
	"path/filepath"
	"reflect"
	"testing"
)

// Whatever parses is spelled back as the same reference, and as a path that stays below its folder.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"fit", "fit/alpha=0.1/seed=2:model@~1", "ldr/fit/name=a%2Fb c:x@best", "a/x=100%", "a/x=", "a//b", "=", "a/x=../..", ":@",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		label := Label{Axis: "x", Text: text}
		back, err := Parse("stage/" + label.String())
		if err != nil || back.Fixed[0] != label || filepath.Base(label.String()) != label.String() {
			t.Fatalf("the value %q is spelled %s, and read back as %v, %v", text, label, back, err)
		}
		r, err := Parse(text)
		if err != nil {
			return
		}
		r.Port, r.Run = "", ""
		if again, err := Parse(r.Selector()); err != nil || !reflect.DeepEqual(again, r) {
			t.Fatalf("%q is %#v, and %q is %#v, %v", text, r, r.Selector(), again, err)
		}
	})
}
