package gosource

import "slices"

// Every table port can read these, but a job runs the code only if it is given such an input.
const (
	CSV        = "csv"
	JSON       = "json"
	Partitions = "partitions" // folders named COLUMN=VALUE, whose values are typed as CSV's cells are
)

const (
	stage   = fovea + "/pipeline/stage"
	schemas = fovea + "/schemas"
	textual = schemas + "/internal/textual"
)

var (
	readers = map[name]string{{textual, "OpenCSV"}: CSV, {textual, "OpenJSON"}: JSON, {textual, "Column"}: Partitions}

	// The YAML parser is left out, since the parameters that are decoded from its output are in the key themselves.
	parseYAML = name{fovea + "/pipeline/internal/describe/node", "Parse"}
	openTable = name{schemas, "Open"}
	imageRows = []name{{schemas, "Image"}, {schemas, "LandmarkedImage"}, {schemas, "Contracts"}}
)

func decodesImages(from string, to name) bool {
	return (from == schemas || from == stage) && (to.pkg == fovea+"/internal/raster" || to.pkg == fovea+"/internal/pictures")
}

// OfKind finds the code that a job can run, given the struct of its kind,
// and which of [CSV], [JSON] and [Partitions] are at its table ports.
func OfKind(importPath, typeName string, given ...string) Code {
	mu.Lock()
	defer mu.Unlock()
	kind := name{importPath, typeName}
	if len(load(importPath)[typeName]) == 0 {
		return Code{}
	}
	// The engine calls a kind through Define, and makes the labels of a gather with the last two.
	start := []name{{importPath, imported}, kind, {stage, "Define"}, {schemas, "NewColumn"}, {schemas, "NewTable"}}

	// A reader that the kind reaches other than through a table port may be used on any file.
	// Ports and contracts decode images only for a row type that holds one, which the kind's own code then names.
	namesImage := false
	own := reach(start, func(from string, to name) bool {
		namesImage = namesImage || from != schemas && from != stage && slices.Contains(imageRows, to)
		return to == parseYAML || from == stage && to == openTable || decodesImages(from, to)
	})
	return reach(start, func(from string, to name) bool {
		format, isReader := readers[to]
		return to == parseYAML || !namesImage && decodesImages(from, to) || isReader && !own.seen[to] && !slices.Contains(given, format)
	}).code()
}
