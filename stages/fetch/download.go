package fetch

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/pipeline/stage"
)

// firstBackoff doubles with each failure in a row. idleTimeout is how long a server may send nothing.
var firstBackoff, idleTimeout = time.Second, time.Minute

// A download copies one address to a file.
type download struct {
	job     *stage.Job
	address string
	file    *os.File
	limit   int64

	have    int64
	digest  hash.Hash
	webPage bool
}

// A transientError is worth retrying, once after has passed.
type transientError struct {
	error
	after time.Duration
}

func (d *download) run(ctx context.Context, tries int) error {
	if err := d.restart(); err != nil {
		return err
	}
	for failures, furthest := 1, int64(0); ; failures++ {
		err := d.try(ctx)
		failure, again := errors.AsType[transientError](err)
		if !again || ctx.Err() != nil {
			return err
		}
		if d.have > furthest && tries > 1 {
			failures, furthest = 1, d.have
		}
		if failures >= tries {
			return fmt.Errorf("%w (try %d of %d)", err, failures, tries)
		}
		pause := min(max(firstBackoff<<min(failures-1, 6), failure.after), 2*time.Minute)
		d.job.Logf("%s: %v; trying again in %v", redacted(d.address), err, pause)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (d *download) restart() error {
	d.have, d.digest = 0, sha256.New()
	return d.file.Truncate(0)
}

func (d *download) try(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(idleTimeout, func() { cancel(fmt.Errorf("the server sent nothing for %v", idleTimeout)) })
	defer silence.Stop()
	response, err := d.request(ctx)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := d.accept(response); err != nil {
		return err
	}
	total := d.have + response.ContentLength
	buffer := make([]byte, 256<<10)
	for {
		n, readErr := response.Body.Read(buffer)
		if max(total, d.have+int64(n)) > d.limit {
			return fmt.Errorf("the file is larger than max_size (%s); raise that if you expect it to be", humanize.Bytes(uint64(d.limit)))
		}
		if _, err := d.file.WriteAt(buffer[:n], d.have); err != nil {
			return err
		}
		d.digest.Write(buffer[:n])
		d.have += int64(n)
		if response.ContentLength > 0 {
			d.job.Progress(int(d.have), int(total))
		}
		switch {
		case readErr == io.EOF:
			return nil
		case readErr != nil:
			return transientError{error: fmt.Errorf("the connection broke after %s: %w", humanize.Bytes(uint64(d.have)), readErr)}
		}
		silence.Reset(idleTimeout)
	}
}

func (d *download) request(ctx context.Context) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.address, nil)
	if err != nil {
		return nil, err
	}
	// Otherwise net/http would unzip a .gz that a server labels as an encoding, and the digest would differ.
	request.Header.Set("Accept-Encoding", "identity")
	request.Header.Set("User-Agent", "fovea")
	if d.have > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.have))
	}
	response, err := http.DefaultClient.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the address and its secrets
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); err != nil && !untrusted {
		err = transientError{error: err}
	}
	return response, err
}

// accept readies the file for the response's body, which is all of it or the rest.
func (d *download) accept(response *http.Response) error {
	d.webPage = strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
	status := response.StatusCode
	refusal := fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusOK:
		return d.restart()
	case status == http.StatusPartialContent && strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.have)):
		return nil
	case status == http.StatusPartialContent, status == http.StatusRequestedRangeNotSatisfiable:
		return errors.Join(d.restart(), transientError{error: errors.New("the server cannot resume where the download broke off")})
	case status >= 500, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		return transientError{refusal, time.Duration(seconds) * time.Second}
	}
	return refusal
}

func (d *download) verify(want string) error {
	found := fmt.Sprintf("%x", d.digest.Sum(nil))
	size := humanize.Bytes(uint64(d.have))
	advice := "if you trust this file, set sha256 to that"
	if d.webPage {
		advice = "the server sent a web page, so the address may lead to a sign-in or a preview and not to the file itself"
	}
	switch {
	case strings.EqualFold(found, want):
		d.job.Logf("fetched %s from %s", size, redacted(d.address))
		return nil
	case want == "unknown":
		return fmt.Errorf("the %s that came have the SHA-256 %s; %s", size, found, advice)
	}
	return fmt.Errorf("expected the SHA-256 %s, but the %s that came have %s; %s", want, size, found, advice)
}
