package remote

import (
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

var urls = map[string]URL{
	"s3://lab": "s3://lab", " S3://lab//a/b/ ": "s3://lab/a/b", "s3://lab/../a": "s3://lab/a", "off": Off,
	"file:///a%20b/": "file:///a%20b", "file://localhost/a b": "file:///a%20b", "/50%": "file:///50%25", "../c": "file:///home/c",
	"cache": "", "s3://": "", "s3://k:hush@lab": "", "s3://k:hu/sh@lab": "", "s3://lab?secret=hush": "", "s3://host:9000/lab": "",
	"file://cache": "", "file:///50%": "", "~/cache": "", "s3://$BUCKET": "", "https://k:hush@host/lab": "", "gs://lab": "",
}

func TestParse(t *testing.T) {
	for text, want := range urls {
		got, err := Parse(text, "/home/project")
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: %q, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range urls {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		url, err := Parse(text, "/home/project")
		if err == nil && url != Off && !strings.HasPrefix(url.Folder(), "/") && !strings.HasPrefix(string(url), "s3://") {
			t.Errorf("%q gives %q", text, url)
		}
	})
}

func FuzzListing(f *testing.F) {
	f.Add(content.Listing{{Name: "a", Mode: content.Folder}, {Name: "a/b", Mode: content.File}}.Encode())
	f.Fuzz(func(t *testing.T, text []byte) {
		listing, sound := parseListing(text, content.Item{Name: "o", Mode: content.Folder, Digest: content.Of(text)})
		for _, item := range listing {
			if sound && (strings.HasPrefix(item.Name, "/") || strings.Contains("/"+item.Name+"/", "/../")) {
				t.Errorf("%q is outside", item.Name)
			}
		}
	})
}
