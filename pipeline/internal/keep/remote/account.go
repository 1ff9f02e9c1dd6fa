package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// An account is where S3 requests go, and as whom. Finding it asks no server.
type account struct {
	endpoint  *url.URL
	region    string
	transport *http.Transport
	keys      *credentials.Credentials
	// whose says where the keys are from.
	whose string
}

// instanceRole is the one switch that lets an instance's metadata service be asked for keys.
const instanceRole = "FOVEA_S3_INSTANCE_ROLE"

func findAccount() (a account, err error) {
	p, err := readProfile()
	if err != nil {
		return a, err
	}
	region := cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), p.own["region"])
	if region == "" && p.endpoint("s3").value == "" {
		return a, errors.New("set AWS_REGION for a bucket at Amazon, or AWS_ENDPOINT_URL for one on another server")
	}
	a.region = cmp.Or(region, "us-east-1")
	a.endpoint, err = a.server(p, "s3")
	if err != nil {
		return a, err
	}
	a.transport, err = newTransport(p.either("ca_bundle"))
	if err != nil {
		return a, err
	}
	err = a.findKeys(p)
	return a, err
}

// server is the address of s3 or sts. It refuses the settings with which AWS's own tools would go to another.
func (a *account) server(p profile, service string) (*url.URL, error) {
	endpoint, ignore, fips := p.endpoint(service), p.either("ignore_configured_endpoint_urls"), p.either("use_fips_endpoint")
	switch {
	case endpoint.value != "" && ignore.isTrue():
		return nil, fmt.Errorf("%s contradicts %s; unset one of them", ignore.name, endpoint.name)
	case endpoint.value == "" && fips.isTrue():
		name := "AWS_ENDPOINT_URL_" + strings.ToUpper(service)
		return nil, fmt.Errorf("%s is not supported; put the FIPS address in %s", fips.name, name)
	case endpoint.value == "":
		endpoint = setting{"the region's endpoint", "https://" + service + "." + a.region + ".amazonaws.com"}
		if strings.HasPrefix(a.region, "cn-") {
			endpoint.value += ".cn"
		}
	}
	u, err := url.Parse(endpoint.value)
	if err != nil || !isServer(u) {
		return nil, fmt.Errorf("%s must be a server's address and no more, such as https://s3.example.org:9000", endpoint.name)
	}
	return u, nil
}

func isServer(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil && strings.Trim(u.Path, "/") == ""
}

func (a *account) findKeys(p profile) error {
	id, secret, token := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")
	asked, _ := strconv.ParseBool(os.Getenv(instanceRole))
	service := cmp.Or(p.setting("sso_role_name"), p.setting("credential_process"))
	switch {
	case id+secret != "":
		a.whose = "the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
	case p.own["role_arn"] != "":
		return a.assumeRole(p)
	case asked:
		return a.askInstance(p)
	case p.own["aws_access_key_id"]+p.own["aws_secret_access_key"] != "":
		id, secret, token = p.own.keys()
		a.whose = "the keys of the AWS profile " + p.name
	case service.value != "":
		return unsupported(service.name)
	default:
		a.whose = "no keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE or " + instanceRole
	}
	if (id == "") != (secret == "") {
		return fmt.Errorf("one of %s is missing", a.whose)
	}
	a.keys = credentials.NewStaticV4(id, secret, token)
	return nil
}

func (s awsSection) keys() (id, secret, token string) {
	return s["aws_access_key_id"], s["aws_secret_access_key"], s["aws_session_token"]
}

func unsupported(what string) error {
	return fmt.Errorf(`%s is not supported; get the keys with: eval "$(aws configure export-credentials --format env)"`, what)
}

// assumeRole trades the keys of source_profile for the role's, which the client renews as they expire.
func (a *account) assumeRole(p profile) error {
	other := cmp.Or(p.setting("mfa_serial"), p.setting("credential_source"), p.setting("web_identity_token_file"))
	if other.value != "" {
		return unsupported(other.name)
	}
	options := credentials.STSAssumeRoleOptions{
		RoleARN: p.own["role_arn"], RoleSessionName: cmp.Or(p.own["role_session_name"], "fovea"),
		ExternalID: p.own["external_id"], Location: a.region,
	}
	options.AccessKey, options.SecretKey, options.SessionToken = p.files["profile "+p.own["source_profile"]].keys()
	if options.AccessKey == "" || options.SecretKey == "" {
		return unsupported(p.setting("role_arn").name + ", without a source_profile that has keys,")
	}
	options.DurationSeconds, _ = strconv.Atoi(p.own["duration_seconds"]) // 0 leaves it to the server
	sts, err := a.server(p, "sts")
	if err != nil {
		return err
	}
	client := &http.Client{Transport: a.transport}
	a.keys = credentials.New(&credentials.STSAssumeRole{Client: client, STSEndpoint: sts.String(), Options: options})
	a.whose = "the role of the AWS profile " + p.name
	return nil
}

func (a *account) askInstance(p profile) error {
	direct := a.transport.Clone()
	direct.Proxy = nil
	service := &credentials.IAM{
		Endpoint: p.either("ec2_metadata_service_endpoint").value,
		Client:   &http.Client{Timeout: 5 * time.Second, Transport: direct},
	}
	if os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "" { // as in Kubernetes, where the token goes to STS instead
		sts, err := a.server(p, "sts")
		if err != nil {
			return err
		}
		service.Endpoint, service.Client.Transport = sts.String(), a.transport
	}
	a.keys, a.whose = credentials.New(service), "the instance's role"
	return nil
}
