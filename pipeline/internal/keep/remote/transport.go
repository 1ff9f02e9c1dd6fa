package remote

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/minio/minio-go/v7"
)

// Tests change these.
var (
	// patience is how long a connection may pass no byte, and about how long a server may be busy.
	patience = 30 * time.Second
	dial     = (&net.Dialer{Timeout: 5 * time.Second}).DialContext
)

// newTransport trusts only the authorities in the bundle, if there is one, as AWS's own tools do.
func newTransport(bundle setting) (*http.Transport, error) {
	transport, err := minio.DefaultTransport(true)
	if err != nil {
		return nil, err
	}
	wait := patience
	transport.MaxIdleConnsPerHost = mostTransfers + mostQuestions
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatient{conn, wait}, nil
	}
	if bundle.value == "" {
		return transport, nil
	}
	certificates, err := os.ReadFile(expandHome(bundle.value))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", bundle.name, err)
	}
	transport.TLSClientConfig.RootCAs = x509.NewCertPool()
	if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s names %s, which holds no certificate in PEM form", bundle.name, bundle.value)
	}
	return transport, nil
}

// An impatient connection fails when it stalls, however long a transfer that moves may take.
type impatient struct {
	net.Conn
	wait time.Duration
}

func (c impatient) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.wait)) // fails only if Read will
	return c.Conn.Read(p)
}

func (c impatient) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.wait))
	return c.Conn.Write(p)
}

// whileBusy repeats a request after ever longer pauses. The client's own tries take under a second, which suits
// a server that cannot be reached, but not one that asks for a slower pace.
func whileBusy(ctx context.Context, request func() error) error {
	for pause := patience / 32; ; pause *= 2 {
		err := request()
		if !isBusy(err) || pause > patience/2 {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause/2 + rand.N(pause)): // so that parallel requests do not come back together
		}
	}
}

func isBusy(err error) bool {
	answer, _ := errors.AsType[minio.ErrorResponse](err)
	statuses := []int{
		http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable,
		http.StatusGatewayTimeout,
	}
	// The last step of a multipart upload may fail with the status 200.
	return slices.Contains(statuses, answer.StatusCode) || answer.Code == "SlowDown" || answer.Code == "InternalError"
}
