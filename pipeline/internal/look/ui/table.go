package ui

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/expr"
	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/compare"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/schemas"
)

// An address names a table: an output or a source, as one run had it.
type address struct {
	Ref string `json:"ref"`
	Run int    `json:"run"`
	// Against, if set, is a run whose parts are left out of it.
	Against int `json:"against,omitempty"`
}

func (r request) address() address {
	return address{r.Get("ref"), r.number("run"), r.number("against")}
}

// A table is an artifact's rows or, if it is no table, a row for each of its files.
type table struct {
	address
	digest content.Digest
	// item is in the store unless the table is gone.
	item content.Item
	// path is that of a lone source, which had stamp before it was hashed.
	path  string
	stamp disk.Stamp
	// jobs made it or, for a source, read it.
	jobs  []*history.Job
	notes []string
	bytes int64

	reader *schemas.Reader
	// labelled is the same with its labels in memory, which is slower to begin with.
	labelled func() *schemas.Reader
	marks    artifact.Marks
	// files is nil unless they are the rows.
	files     []artifact.File
	fileCount int
	// blockRows is how many pictures are read at once.
	blockRows func() int
	// lender has its pictures, matched by the columns lentBy, once borrowing is done.
	lender    address
	lentBy    []string
	borrowing sync.Once
}

// mostHeldCells bounds the labels that are kept in memory. Those of a larger table are read for each question.
const mostHeldCells = 2_000_000

func (t *table) weight() int {
	return 3000*(t.fileCount-len(t.files)) + 500*len(t.files) + 10*min(t.reader.Len()*len(t.light()), mostHeldCells)
}

// light names the columns that are quick to read.
func (t *table) light() []string {
	columns := xslices.Filter(t.reader.Shape().Columns(), func(c schemas.Column) bool { return !query.IsBulky(c) })
	return schemas.NewTable(columns...).Names()
}

func (t *table) hasPictures() bool {
	return pictures.Has(t.reader.Shape()) || slices.ContainsFunc(t.files, isPicture)
}

func isPicture(f artifact.File) bool {
	return slices.Contains(raster.Extensions, f.Ext()) || f.Ext() == ".svg"
}

// table looks each time whether gc has taken the run or its output.
func (s *Server) table(at address) (*table, error) {
	run, err := s.run(at.Run)
	if err != nil {
		return nil, err
	}
	at.Run = run.ID
	open := func() (*table, error) { return s.open(at, run) }
	t, err := s.tables.get(at, open)
	if err == nil && t.path != "" {
		if now, _ := disk.Stat(t.path); now.Stamp != t.stamp {
			s.tables.forget(at)
			t, err = s.tables.get(at, open)
		}
	}
	if err == nil && !t.item.Digest.IsZero() && s.project.Store.Holds(t.item) != nil {
		return nil, s.whyGone(t.Ref, t.jobs[0])
	}
	return t, err
}

func (s *Server) whyGone(name string, job *history.Job) error {
	if s.project.Store.RemoteResult(job.Key) != nil {
		return fmt.Errorf("%s is only on the remote; download it with: fovea show %[1]s", name)
	}
	return fmt.Errorf("%s is no longer in the store, as after gc; make it again with: fovea run %s", name, job.Name)
}

func (s *Server) open(at address, run *history.Run) (*table, error) {
	t := &table{address: at}
	files, err := s.list(t, run)
	if err == nil && at.Against > 0 {
		files, err = s.withoutShared(at, files)
	}
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintln(hash, file.Digest, file.Place())
		t.bytes += file.Size
	}
	t.digest, t.fileCount = content.Digest(hash.Sum(nil)), len(files)
	t.reader, err = artifact.AsTable(files)
	if err != nil {
		return nil, err
	}
	if t.reader == nil {
		t.files, t.reader, t.marks = files, listOf(files), nil
	}
	t.labelled, t.blockRows = sync.OnceValue(t.holdLabels), sync.OnceValue(t.rowsInABlock)
	return t, nil
}

// list finds a table's files, and fills in where they come from.
func (s *Server) list(t *table, run *history.Run) ([]artifact.File, error) {
	if source.IsPath(t.Ref) {
		return s.listSource(t, run)
	}
	name, _, _ := strings.Cut(t.Ref, "@")
	a, err := s.finder().In(run, name)
	if err != nil {
		return nil, err
	}
	t.item, t.jobs = a.Parts[0].Item, a.Jobs()
	for _, part := range a.Parts {
		if s.project.Store.Holds(part.Item) != nil {
			return nil, s.whyGone(name, part.Job)
		}
	}
	a.Freshness = &artifact.Freshness{Run: run}
	if earlier := xslices.Filter(t.jobs, a.Freshness.Earlier); len(earlier) > 0 {
		t.notes = append(t.notes, fmt.Sprintf("Not made by run @%d: %s (%s)%s.", run.ID, earlier[0].Name,
			a.Freshness.Mark(earlier[0]), andMore(len(earlier)-1)))
	}
	if vouched := xslices.Filter(t.jobs, func(job *history.Job) bool { return job.Vouched != "" }); len(vouched) > 0 {
		t.notes = append(t.notes, fmt.Sprintf("On your word: %s (%s)%s.", vouched[0].Name, vouched[0].Vouched, andMore(len(vouched)-1)))
	}
	if t.Against == 0 && len(a.Parts) > 1 {
		t.marks, _ = a.RowMarks(s.ctx) // what is no table has none
	}
	return a.Files(s.ctx, 0)
}

func andMore(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", n)
}

func (s *Server) withoutShared(at address, files []artifact.File) ([]artifact.File, error) {
	run, err := s.run(at.Against)
	if err != nil {
		return nil, err
	}
	others, err := s.list(&table{address: at}, run)
	if err != nil || len(files) == 0 || !files[0].IsPart() {
		return files, err
	}
	if first, err := artifact.OpenTable(files[:1]); err != nil || !first.Shape().Has("id") { // so rows are paired by position
		return files, err
	}
	own, _ := compare.Unshared(files, others)
	return own, nil
}

// listSource takes only a path that the run has read. Its files are the store's if they were kept, and else the project's.
func (s *Server) listSource(t *table, run *history.Run) (files []artifact.File, _ error) {
	var read history.Input
	for _, job := range run.Jobs {
		if i := slices.IndexFunc(job.Inputs, func(in history.Input) bool { return in.From == t.Ref }); i >= 0 {
			read, t.jobs = job.Inputs[i], append(t.jobs, job)
		}
	}
	if t.jobs == nil {
		return nil, fmt.Errorf("run @%d did not read %s", run.ID, t.Ref)
	}
	root := compare.Folder(read.From)
	if !filepath.IsAbs(root) {
		root = filepath.Join(s.project.Dir, root)
	}
	listing := content.Listing{{Name: filepath.Base(root), Mode: read.Mode, Digest: read.Digest}}
	if read.Mode == content.Folder {
		text := s.project.Store.Note(read.Digest)
		if text == nil {
			return nil, fmt.Errorf("the store no longer says which files %s had in run @%d", t.Ref, run.ID)
		}
		listing, _ = content.ParseListing(text) // it has matched its digest
	} else {
		info, _ := disk.Stat(root) // what is absent is said when it is read
		root, listing[0].Size = filepath.Dir(root), info.Size
	}
	for _, item := range listing {
		if item.Mode != content.Folder {
			files = append(files, artifact.File{Item: item, Path: filepath.Join(root, item.Name)})
		}
	}
	if len(files) == 1 {
		info, err := disk.Stat(files[0].Path)
		if err == nil {
			t.path, t.stamp = files[0].Path, info.Stamp
		}
		files[0].Path, err = s.locate(files[0])
		return files, err
	}
	return files, nil
}

// locate finds a file's bytes: in the store, or where they were if they have not changed.
func (s *Server) locate(file artifact.File) (path string, _ error) {
	if stored := s.project.Store.Path(file.Digest); disk.Exists(stored) {
		return stored, nil
	}
	if digest, _, err := disk.Hash(s.ctx, file.Path); err != nil || digest != file.Digest {
		return "", fmt.Errorf("%s has changed or gone since that run, and was not kept", file.Name)
	}
	return file.Path, nil
}

// listOf has a row for each file, whose id is what image.import would give it.
func listOf(files []artifact.File) *schemas.Reader {
	column := func(name string, of func(artifact.File) string) schemas.Column {
		text := func(f artifact.File) string { return nfc.Of(strings.ToValidUTF8(of(f), "\ufffd")) }
		return schemas.NewColumn(name, xslices.Map(files, text))
	}
	none, _ := schemas.Open() // of no files, which cannot fail
	blank, _ := none.Take(slices.Repeat([]int{-1}, len(files)))
	return blank.Beside(schemas.NewTable(
		column("id", artifact.File.ID),
		column("type", func(f artifact.File) string { return strings.TrimPrefix(f.Ext(), ".") }),
		schemas.NewColumn("bytes", xslices.Map(files, func(f artifact.File) int { return int(f.Size) })),
		column("sha256", func(f artifact.File) string { return f.Digest.Short() }),
	))
}

func (t *table) holdLabels() *schemas.Reader {
	names := t.light()
	if t.files != nil || len(names) == 0 || t.reader.Len()*len(names) > mostHeldCells {
		return t.reader
	}
	labels, err := query.Collect(t.reader, query.Query{Columns: names, Limit: -1})
	if err != nil { // which whoever reads it will meet
		return t.reader
	}
	reader, _ := t.reader.Beside(labels).Select(t.reader.Shape().Names()...) // which it has
	return reader
}

// take reads some columns of some rows.
func take(reader *schemas.Reader, rows []int, columns ...string) (*schemas.Table, error) {
	reader, err := reader.Select(columns...)
	if err == nil && rows != nil {
		reader, err = reader.Take(rows)
	}
	if err != nil {
		return nil, err
	}
	return reader.ReadAll()
}

// keysOf spells some columns of some rows, or of all.
func keysOf(reader *schemas.Reader, rows []int, columns []string) ([]string, error) {
	cells, err := take(reader, rows, columns...)
	if err != nil {
		return nil, err
	}
	keys := xslices.Generate(cells.Len(), cells.Columns()[0].Canonical)
	for _, column := range cells.Columns()[1:] {
		for row := range keys {
			keys[row] += "\x00" + column.Canonical(row)
		}
	}
	return keys, nil
}

// rowsOf finds the first row with each of some keys, or -1.
func (t *table) rowsOf(keys, columns []string) ([]int, error) {
	all, err := keysOf(t.labelled(), nil, columns)
	if err != nil {
		return nil, err
	}
	found := map[string]int{}
	for _, key := range keys {
		found[key] = -1
	}
	for row, key := range all {
		if found[key] < 0 {
			found[key] = row
		}
	}
	return xslices.Map(keys, func(key string) int { return found[key] }), nil
}

// rowsLike finds those that agree in some columns with rows of another table.
func (t *table) rowsLike(other *schemas.Reader, rows []int, columns []string) ([]int, error) {
	keys, err := keysOf(other, append([]int{}, rows...), columns)
	if err != nil {
		return nil, err
	}
	return t.rowsOf(keys, columns)
}

type placesKey struct {
	digest content.Digest
	column string
}

// readerFor has, beside the table's columns, any principal components that some expressions name.
func (s *Server) readerFor(t *table, expressions ...string) (*schemas.Reader, error) {
	reader := t.labelled()
	parsed, err := xslices.TryMap(expressions, expr.Parse)
	if err != nil {
		return nil, err
	}
	for _, column := range query.ComponentsIn(reader.Shape(), slices.Concat(xslices.Map(parsed, (*expr.Expr).Columns)...)) {
		places, err := s.places.get(placesKey{t.digest, column}, func() (*schemas.Table, error) {
			return query.Project(s.ctx, t.reader, column)
		})
		if err != nil {
			return nil, err
		}
		reader = reader.Beside(places)
	}
	return reader, nil
}
