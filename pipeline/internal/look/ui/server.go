// Package ui serves the pages of fovea ui, and the JSON and pictures that they ask for. It only reads.
//
// A request names an artifact as the command line does, by a reference and a run, and never by a path of its own.
package ui

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

//go:embed web
var web embed.FS

// UsualMemory is where the garbage collector should start to work hard. What the server caches is well within it.
const UsualMemory = 220 << 20

// A Server answers for one project.
type Server struct {
	// Path is secret, and every address starts with it. Unlike a cookie, it is not sent to other ports of this machine.
	Path string

	// ctx is for work that is cached, which must not end with the request that began it.
	ctx     context.Context
	project *project.Project
	library graph.Library
	routes  *http.ServeMux

	records    memo[record, *history.Run]
	tables     memo[address, *table]
	selections memo[selectionKey, []int]
	places     memo[placesKey, *schemas.Table]
	blocks     memo[blockKey, []pictures.Picture]
	opened     memo[blockKey, raster.Image]
	matches    memo[address, *matched]
	decoding   chan struct{}
	plan       planCache
}

// New does no I/O.
func New(ctx context.Context, proj *project.Project, library graph.Library) *Server {
	s := &Server{Path: "/" + strings.ToLower(rand.Text()) + "/", ctx: ctx, project: proj.Offline(), library: library}
	s.routes, s.decoding = http.NewServeMux(), make(chan struct{}, min(runtime.GOMAXPROCS(0)+1, 6))
	s.records.limit(300_000, func(run *history.Run) int { return 100 + len(run.Jobs) })
	s.tables.limit(60<<20, (*table).weight)
	s.selections.limit(2<<20, func(rows []int) int { return 1000 + len(rows) })
	s.places.limit(1<<20, (*schemas.Table).Len)
	s.blocks.limit(32<<20, weighBlock)
	s.opened.limit(16<<20, func(m raster.Image) int { return len(m.Bytes) })
	s.matches.limit(1, func(*matched) int { return 1 })

	pages, _ := fs.Sub(web, "web") // which is embedded
	s.routes.Handle("GET /", http.FileServerFS(pages))
	s.routes.HandleFunc("GET /picture", bytesHandler(s.picture))
	s.routes.HandleFunc("GET /file", bytesHandler(s.file))
	s.routes.HandleFunc("GET /curves", bytesHandler(s.curves))
	route(s, "state", s.state)
	route(s, "pipeline", s.pipeline)
	route(s, "log", s.log)
	route(s, "outputs", s.outputs)
	route(s, "freshness", s.freshness)
	route(s, "table", s.describe)
	route(s, "rows", s.rows)
	route(s, "find", s.find)
	route(s, "histogram", s.histogram)
	route(s, "points", s.points)
	route(s, "row", s.row)
	route(s, "pixel", s.pixel)
	route(s, "trail", s.trail)
	route(s, "history", s.history)
	route(s, "experiment", s.experiment)
	route(s, "diff", s.diff)
	route(s, "changes", s.changes)
	return s
}

// ServeHTTP refuses a name other than this machine's own, which a page from elsewhere would need to read an answer.
// The port may be a tunnel's.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	token := r.URL.Path[:min(len(r.URL.Path), len(s.Path))]
	switch {
	case !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, (&url.URL{Host: r.Host}).Hostname()):
		http.Error(w, "Fovea answers only as localhost. From another machine, forward a port with ssh -L.", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(token), []byte(s.Path)) != 1:
		http.Error(w, "Open the whole address that fovea ui printed. It is new at each start.", http.StatusForbidden)
	default:
		http.StripPrefix(strings.TrimSuffix(s.Path, "/"), s.routes).ServeHTTP(w, r)
	}
}

// A request is the parameters of one.
type request struct {
	ctx context.Context
	url.Values
}

// number is 0 for a parameter that is absent, negative or no number.
func (r request) number(name string) int {
	n, _ := strconv.Atoi(r.Get(name))
	return max(n, 0)
}

func route[T any](s *Server, name string, answer func(request) (T, error)) {
	s.routes.HandleFunc("GET /api/"+name, bytesHandler(func(r request) (reply, error) {
		value, err := answer(r)
		if err != nil {
			return reply{}, err
		}
		text, err := json.Marshal(value)
		return reply{media: "application/json", body: bytes.NewReader(text)}, err
	}))
}

// A reply's body is closed if it can be.
type reply struct {
	media     string
	body      io.ReadSeeker
	immutable bool
}

// sandbox lets a user's SVG or HTML have its styles and its embedded pictures, and no script, origin or request.
const sandbox = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"

func bytesHandler(answer func(request) (reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", sandbox)
		got, err := answer(request{r.Context(), r.URL.Query()})
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		if file, is := got.body.(io.Closer); is {
			defer file.Close()
		}
		if got.immutable {
			w.Header().Set("Cache-Control", "private, max-age=86400, immutable")
		}
		w.Header().Set("Content-Type", got.media)
		http.ServeContent(w, r, "", time.Time{}, got.body)
	}
}

// A number is null in JSON if it is not finite.
type number float64

func (x number) MarshalJSON() ([]byte, error) {
	if !query.Finite(float64(x)) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(x), 'g', -1, 64), nil
}

func numbers(values []float64) []number {
	return xslices.Map(values, func(x float64) number { return number(x) })
}

// A record is a run's file as it was when it was read, since a tag rewrites that.
type record struct {
	id    int
	stamp disk.Stamp
}

// run reads the one with an id, or the latest for 0.
func (s *Server) run(id int) (*history.Run, error) {
	if id == 0 {
		ids, err := s.project.History.IDs()
		if len(ids) == 0 {
			return nil, cmp.Or(err, history.ErrEmpty)
		}
		id = ids[len(ids)-1]
	}
	info, _ := disk.Stat(s.project.History.Path(id)) // Find says what has become of it
	return s.records.get(record{id, info.Stamp}, func() (*history.Run, error) {
		run, err := s.project.History.Find(strconv.Itoa(id))
		run.Job("") // builds its index, which requests then share
		return run, err
	})
}

func (s *Server) finder() artifact.Finder { return artifact.NewFinder(s.project, s.library) }
