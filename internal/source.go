// Package internal registers the source of the helpers below it, which kinds are built from.
package internal

import (
	"embed"

	"github.com/fovea-dag/fovea/internal/gosource"
)

//go:embed *.go draw/*.go gosource/*.go hive/*.go litter/*.go machine/*.go nfc/*.go parallel/*.go suggest/*.go xslices/*.go
//go:embed bytepool/*.go dataset/*.go encoded/*.go expr/*.go jpeg/*.go jpeg/*.s keyed/*.go num/*.go pictures/*.go raster/*.go
//go:embed resample/*.go resample/*.s rows/*.go simd/*.go
var source embed.FS

func init() { gosource.Register("github.com/fovea-dag/fovea/internal", source) }
