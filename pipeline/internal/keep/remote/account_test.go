package remote

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

const keys = "aws_access_key_id = " + testenv.S3Key + "\naws_secret_access_key = " + testenv.S3Secret + "\n"

// settings are a user's variables and files, and the error that they should give.
type settings struct{ env, config, credentials, want string }

func (c settings) apply(t *testing.T, endpoint string) {
	testenv.AWS(t, endpoint)
	home := t.TempDir()
	check(t, os.WriteFile(home+"/config", []byte(c.config), 0o600))
	check(t, os.WriteFile(home+"/credentials", []byte(c.credentials), 0o600))
	t.Setenv("HOME", home)
	base := "AWS_CONFIG_FILE=~/config AWS_SHARED_CREDENTIALS_FILE=~/credentials AWS_ACCESS_KEY_ID= AWS_SECRET_ACCESS_KEY= "
	for _, variable := range strings.Fields(base + c.env) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// try makes a request, which must fail as wanted and print no key.
func (c settings) try(t *testing.T, endpoint string) {
	t.Helper()
	c.apply(t, endpoint)
	_, err := New(bucketURL).Result(t.Context(), content.Digest{})
	text := fmt.Sprint(err)
	leaks := strings.Contains(text, testenv.S3Secret) || strings.Contains(text, testenv.S3Key)
	if (err == nil) != (c.want == "") || !strings.Contains(text, c.want) || leaks {
		t.Errorf("%+v: %v", c, err)
	}
}

func TestKeys(t *testing.T) {
	endpoint, _ := testenv.S3(t)
	var asked atomic.Int64
	instance := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		if strings.HasSuffix(r.URL.Path, "/role") {
			fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": %q, "Expiration": "2999-01-01T00:00:00Z"}`,
				testenv.S3Key, testenv.S3Secret)
		} else {
			fmt.Fprint(w, "role")
		}
	}))
	defer instance.Close()
	for _, c := range []settings{
		{env: "AWS_ACCESS_KEY_ID=" + testenv.S3Key + " AWS_SECRET_ACCESS_KEY=" + testenv.S3Secret},
		{credentials: "[default]\n" + keys},
		{credentials: "\ufeff[default]\r\n" + strings.ReplaceAll(keys, "\n", "\r\n")},
		{
			env: "AWS_PROFILE=lab AWS_ENDPOINT_URL=", config: "[profile lab]\nendpoint_url = " + endpoint + "/\ns3 =\n  x = y\n",
			credentials: "[lab]\n" + keys,
		},
		{env: "AWS_DEFAULT_PROFILE=lab", credentials: "[lab]\n" + keys},
		{env: "AWS_PROFILE=lab AWS_DEFAULT_PROFILE=other", config: `[profile  "lab"]` + "\n" + keys},
		{env: "AWS_DEFAULT_PROFILE=lab", want: "AWS_DEFAULT_PROFILE is lab"},
		{env: instanceRole + "=true"},
		{want: "with no keys"},
		{env: "AWS_ACCESS_KEY_ID=" + testenv.S3Key + " AWS_SECRET_ACCESS_KEY=x" + testenv.S3Secret, want: "the keys in AWS_ACCESS_KEY_ID"},
		{env: "AWS_SECRET_ACCESS_KEY=" + testenv.S3Secret, want: "is missing"},
		{env: "AWS_PROFILE=lab", want: "has that profile"},
		{credentials: "[default]\n" + testenv.S3Secret + "\n", want: "has a line"},
		{config: "[default]\ncredential_process = true x\n", want: "credential_process in the AWS profile default is not supported"},
		{
			env:  "AWS_ENDPOINT_URL=" + strings.Replace(endpoint, "//", "//u:"+testenv.S3Secret+"@", 1),
			want: "a server's address and no more",
		},
	} {
		asked.Store(0)
		c.env += " AWS_EC2_METADATA_SERVICE_ENDPOINT=" + instance.URL
		c.try(t, endpoint)
		if asked.Load() > 0 != strings.Contains(c.env, instanceRole) {
			t.Errorf("%+v: the instance was asked %d times", c, asked.Load())
		}
	}
	testenv.AWS(t, endpoint)
	if _, err := New("s3://absent").Result(t.Context(), content.Digest{}); !strings.Contains(fmt.Sprint(err), "has no bucket absent") {
		t.Error(err)
	}
}

func TestNoServerIsAssumed(t *testing.T) {
	testenv.AWS(t, "")
	if a, err := findAccount(); err == nil {
		t.Error(a.endpoint)
	}
}

// Only the address is worked out here; nothing is sent to it.
func TestWhichServer(t *testing.T) {
	const right, wrong = "endpoint_url = http://127.0.0.1:1\n", "endpoint_url = http://127.0.0.1:2\n"
	const named = "[default]\nservices = lab\n" + wrong + "[services lab]\n"
	for _, c := range []settings{
		{config: named + "sts =\n  " + wrong + "s3 =\n  # a note\n  " + right},
		{config: named + "  sts =\n    " + wrong + "  s3 =\n    " + right + "  ec2 =\n    " + wrong},
		{config: strings.ReplaceAll(named+"s3 =\n\t"+right, "\n", "\r\n")},
		{config: named + "s3 =\n  " + wrong, env: "AWS_ENDPOINT_URL=http://127.0.0.1:1"},
		{config: "[default]\nservices = lab\n" + right + "[services lab]\nsts =\n  " + wrong},
		{config: "[default]\ns3 =\n  " + right},
		{config: named + "s3 =\n" + right, want: "must be indented"},
		{config: "[default]\nservices = lab\n", want: "has no [services lab]"},
		{config: named + "s3 =\n  endpoint_url = 127.0.0.1\n", want: "endpoint_url in [services lab] must be a server's address"},
		{config: "[default]\n" + right, env: "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=True", want: "URLS contradicts endpoint_url"},
		{config: "[default]\nregion = x\nuse_fips_endpoint = true\n", want: "use_fips_endpoint in the AWS profile default is not"},
	} {
		c.apply(t, "")
		a, err := findAccount()
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) || err == nil && a.endpoint.Port() != "1" {
			t.Errorf("%+v: %v, %v", c, a.endpoint, err)
		}
	}
}

func TestAPrivateAuthority(t *testing.T) {
	endpoint, _ := testenv.S3(t)
	server := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(must(url.Parse(endpoint))))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	bundle := t.TempDir() + "/ca.pem"
	check(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	for _, c := range []settings{
		{want: "AWS_CA_BUNDLE"},
		{env: "AWS_CA_BUNDLE=~/absent", want: "AWS_CA_BUNDLE: open"},
		{env: "AWS_CA_BUNDLE=~/credentials", want: "holds no certificate"},
		{config: "[default]\nca_bundle = " + bundle},
		{env: "AWS_CA_BUNDLE=" + bundle, config: "[default]\nca_bundle = absent"},
	} {
		c.credentials = "[default]\n" + keys
		c.try(t, server.URL)
	}
	s, from := site{T: t, url: bucketURL}, newSession(t)
	job := build(t, from, "job", noise(multipart), nil)
	s.push(from, job)
	check(t, s.fetch(New(bucketURL), job))
}

func TestARoleIsAssumed(t *testing.T) {
	endpoint, _ := testenv.S3(t)
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signed := strings.Contains(r.Header.Get("Authorization"), "=own/")
		if !signed || r.FormValue("RoleArn") != "arn:writer" || r.FormValue("ExternalId") != "7" {
			refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		fmt.Fprintf(w, `<AssumeRoleResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleResult><Credentials>
			<AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><Expiration>2999-01-01T00:00:00Z</Expiration>
			</Credentials></AssumeRoleResult></AssumeRoleResponse>`, testenv.S3Key, testenv.S3Secret)
	}))
	defer sts.Close()
	const own, role = "aws_access_key_id = own\naws_secret_access_key = hush\n", "[default]\nrole_arn = arn:writer\n"
	for _, c := range []settings{
		{config: role + "external_id = 7\nsource_profile = me", credentials: "[me]\n" + own},
		{config: role + "external_id = 7\nsource_profile = default", credentials: "[default]\n" + own},
		{config: role + "source_profile = me", credentials: "[me]\n" + own, want: `STS answered "AccessDenied"`},
		{config: role, credentials: "[default]\n" + keys, want: "role_arn in the AWS profile default, without a source_profile"},
		{config: role + "source_profile = me\nmfa_serial = x", credentials: "[me]\n" + own, want: "mfa_serial"},
		{config: role + "credential_source = Ec2InstanceMetadata", want: "credential_source"},
	} {
		c.env = "AWS_ENDPOINT_URL_STS=" + sts.URL
		c.try(t, endpoint)
	}
}
