package photo

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// A member is an image in a tar file.
type member struct {
	offset, size int64
	sample       *sample
}

// place tells the images of one tar apart. It is "" for a file of its own.
func (m *member) place() string {
	if m == nil {
		return ""
	}
	return fmt.Sprint(" ", m.offset, "+", m.size)
}

// A sample is what WebDataset makes of the files whose paths agree up to the first dot of their base names.
type sample struct {
	// fields are those of its .json file, and cls and txt, as JSON.
	fields map[string]json.RawMessage
	fault  string
}

// readTar names the images as if the tar were unpacked where it lies. If it is damaged, it is itself one of them, with a fault.
func readTar(ctx context.Context, archive stage.File) (photos []*photo, _ error) {
	samples := map[string]*sample{}
	err := open(archive, func(file *os.File) error {
		entries := tar.NewReader(file)
		for ctx.Err() == nil {
			header, err := entries.Next()
			if err != nil {
				return err
			}
			inner := nfc.Of(strings.ToValidUTF8(path.Clean("/" + header.Name)[1:], "\ufffd"))
			if header.Typeflag != tar.TypeReg || isHidden(inner) {
				continue
			}
			folder, base := path.Split(inner)
			key, _, _ := strings.Cut(base, ".")
			if samples[folder+key] == nil {
				samples[folder+key] = &sample{fields: map[string]json.RawMessage{}}
			}
			if !slices.Contains(raster.Extensions, extensionOf(inner)) {
				err = samples[folder+key].add(strings.ToLower(base[len(key):]), entries)
			} else {
				m, named := &member{size: header.Size, sample: samples[folder+key]}, archive
				m.offset, err = file.Seek(0, io.SeekCurrent)
				named.Name, named.Origin = path.Join(path.Dir(archive.Name), inner), archive.Origin+"/"+inner
				id, _ := split(named.Name)
				photos = append(photos, &photo{File: &named, id: id, member: m})
			}
			if err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	for _, p := range photos {
		p.fault = p.member.sample.fault
	}
	_, fromDisk := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, io.EOF):
		return photos, nil
	case fromDisk || ctx.Err() != nil:
		return nil, err
	}
	photos = photos[:max(0, len(photos)-1)] // the last may lack its end, or its label
	fault := fmt.Sprintf("this tar file is cut short or damaged after %d images; copy it again", len(photos))
	return append(photos, &photo{File: &archive, id: archive.Name, fault: fault}), nil
}

// add takes in a file that is no image.
func (s *sample) add(extension string, file io.Reader) error {
	const mostBytes = 1 << 20
	if !slices.Contains([]string{".cls", ".txt", ".json"}, extension) {
		return nil
	}
	content, err := io.ReadAll(io.LimitReader(file, mostBytes+1))
	text := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	switch {
	case len(content) > mostBytes:
		s.fault = "its " + extension + " file is larger than 1 MiB"
	case extension == ".json":
		var fields map[string]json.RawMessage
		if fault := json.Unmarshal([]byte(text), &fields); fault != nil {
			s.fault = fmt.Sprintf("its .json file is not an object (%v)", fault)
		}
		maps.Copy(s.fields, fields)
	case extension == ".cls" && text != "" && strings.Trim(text, "-0123456789") == "" && json.Valid([]byte(text)):
		s.fields["cls"] = json.RawMessage(text)
	default:
		s.fields[extension[1:]], _ = json.Marshal(text) // text cannot fail
	}
	return err
}

// fromTars adds the samples' fields as columns. One whose name is taken gets json_ in front, and a list stays text.
func (im *importer) fromTars(labels *schemas.Table, photos []*photo) (*schemas.Table, error) {
	cells, types := map[string][]string{}, map[string]string{}
	for i, p := range photos {
		if p.member == nil {
			continue
		}
		for name, value := range p.member.sample.fields {
			if cells[name] == nil {
				cells[name] = make([]string, len(photos))
			}
			if json.Unmarshal(value, &cells[name][i]) != nil { // which null passes
				cells[name][i] = string(value)
			}
			if strings.ContainsRune(`"[{`, rune(value[0])) {
				types[name] = "string"
			}
		}
	}
	for _, field := range slices.Sorted(maps.Keys(cells)) {
		name := cmp.Or(field, "json_")
		guessed := name == "label" && im.Folders == nil && im.Pattern == nil
		for reserved(name) || labels.Has(name) && !guessed {
			name, guessed = "json_"+name, false
		}
		if folders, err := labels.Column(name); guessed && err == nil {
			for i, stated := range cells[field] {
				cells[field][i] = cmp.Or(stated, folders.Text(i))
			}
		}
		column, err := schemas.ParseColumn(name, cells[field], types[field])
		if err != nil {
			return nil, fmt.Errorf("the field %q of the tar files: %w", field, err)
		}
		labels = labels.With(column)
	}
	return labels, nil
}
