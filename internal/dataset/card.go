package dataset

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/schemas"
)

// card is the YAML at the top of the README, from which Hugging Face takes the splits and types instead of guessing them.
func (s *set) card() string {
	// Its cache goes by this text and the files' names, so without a digest it would serve last week's release.
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %d", s.split, s.label, s.ShardBytes)
	for _, r := range s.rows {
		digest.Write(r.Digest)
	}
	text := fmt.Sprintf("---\nconfigs:\n- config_name: default\n  description: rows %x\n  data_files:\n", digest.Sum(nil))
	pattern := map[string]string{"huggingface": "data/%s-*", "imagefolder": "%s/**", "webdataset": "%s/*.tar"}[s.Format]
	for _, p := range s.splits {
		text += fmt.Sprintf("  - split: %q\n    path: %q\n", p.name, fmt.Sprintf(pattern, p.name))
	}
	switch s.Format {
	case "imagefolder":
		text += s.csvFeatures()
	case "webdataset":
		text += s.tarFeatures()
	}
	return text + "---\n"
}

func feature(name, kind string) string { return fmt.Sprintf("  - {name: %q, %s}\n", name, kind) }

// csvFeatures keeps to what pandas can read from a column with blanks.
func (s *set) csvFeatures() string {
	text := "  features:\n" + feature("image", "dtype: image")
	for _, c := range s.withoutImage(s.shape).Columns() {
		blanks := slices.ContainsFunc(s.rows, func(r *row) bool { return slices.Contains(r.Blank, c.Name) })
		kind := "string"
		switch {
		case schemas.Holds[int](c) && !blanks:
			kind = "int64"
		case schemas.Holds[float64](c):
			kind = "float64"
		case schemas.Holds[bool](c) && !blanks:
			kind = "bool"
		}
		text += feature(c.Name, "dtype: "+kind)
	}
	return text
}

// tarFeatures is "" if a column is nested, and readers then guess from the first samples.
func (s *set) tarFeatures() string {
	var fields []string
	for _, c := range s.withoutImage(s.shape).Columns() {
		kind := jsonFeature(c)
		if kind == "" {
			return ""
		}
		fields = append(fields, fmt.Sprintf("{name: %q, %s}", c.Name, kind))
	}
	text := "dataset_info:\n  features:\n" + feature(s.tarExtension()[1:], "dtype: image")
	if s.hasClassNumbers() {
		text += feature("cls", "dtype: int64")
	}
	if len(fields) > 0 {
		text += feature("json", "struct: ["+strings.Join(fields, ", ")+"]")
	}
	return text + feature("__key__", "dtype: string") + feature("__url__", "dtype: string")
}

func jsonFeature(c schemas.Column) string {
	switch {
	case schemas.Holds[int](c):
		return "dtype: int64"
	case schemas.Holds[float64](c):
		return "dtype: float64"
	case schemas.Holds[bool](c):
		return "dtype: bool"
	case schemas.Holds[[]int](c):
		return "sequence: int64"
	case schemas.Holds[[]float64](c):
		return "sequence: float64"
	case schemas.Holds[[]string](c):
		return "sequence: string"
	case strings.Contains(c.Type(), "<"):
		return ""
	}
	return "dtype: string"
}
