package testenv

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The keys and the bucket of the server that [S3] starts.
const (
	S3Key    = "test-key-id"
	S3Secret = "test-secret-value"
	S3Bucket = "lab"
)

// S3 starts rclone on the loopback interface. It returns the server's URL, and the folder that holds the bucket's files.
func S3(t testing.TB) (endpoint, bucket string) {
	t.Helper()
	root := t.TempDir()
	bucket = filepath.Join(root, S3Bucket)
	server := exec.CommandContext(t.Context(), Program(t, "rclone"), "serve", "s3", "--config", os.DevNull, "--cache-dir", t.TempDir(),
		"--addr", "127.0.0.1:0", "--auth-key", S3Key+","+S3Secret, root)
	server.Env = []string{"HOME=" + t.TempDir()}
	log, err := server.StderrPipe()
	if err == nil {
		err = os.Mkdir(bucket, 0o777)
	}
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it is killed
	var said strings.Builder
	lines, address := bufio.NewScanner(log), regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	for endpoint == "" && lines.Scan() {
		said.WriteString(lines.Text() + "\n")
		endpoint = address.FindString(lines.Text())
	}
	if endpoint == "" {
		t.Fatalf("rclone did not start:\n%s", &said)
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the server
	return endpoint, bucket
}

// AWS clears the user's AWS settings, and sets those for a server that [S3] started.
// That server also stands in for STS and the metadata service, and is the proxy for any other host, so no request leaves.
func AWS(t testing.TB, endpoint string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "FOVEA_S3_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	for _, name := range []string{"AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT", "HTTP_PROXY", "HTTPS_PROXY"} {
		t.Setenv(name, endpoint)
	}
	t.Setenv("NO_PROXY", "localhost")
	t.Setenv("AWS_ACCESS_KEY_ID", S3Key)
	t.Setenv("AWS_SECRET_ACCESS_KEY", S3Secret)
}
