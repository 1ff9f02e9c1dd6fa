package remote

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/ini.v1"
)

// An awsSection has the settings under one heading of AWS's files. One that is indented below another is PARENT.NAME.
type awsSection map[string]string

// awsFiles has the sections of the config file and the credentials file, by headings such as "profile lab" and "services lab".
type awsFiles map[string]awsSection

func readAWSFiles() (awsFiles, error) {
	files := awsFiles{"profile default": {}}
	for _, each := range [][2]string{{"AWS_CONFIG_FILE", "~/.aws/config"}, {"AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"}} {
		path := expandHome(cmp.Or(os.Getenv(each[0]), each[1]))
		options := ini.LoadOptions{Loose: true, AllowNestedValues: true, InsensitiveKeys: true, SpaceBeforeInlineComment: true}
		file, err := ini.LoadSources(options, path)
		if errors.Is(err, os.ErrPermission) {
			return nil, err
		} else if err != nil { // whose text quotes the line, which may be a key
			return nil, fmt.Errorf("%s has a line that is neither [PROFILE] nor NAME = VALUE", path)
		}
		for _, from := range file.Sections() {
			files.add(from)
		}
	}
	return files, nil
}

func (files awsFiles) add(from *ini.Section) {
	heading := strings.Join(strings.Fields(strings.ReplaceAll(from.Name(), `"`, "")), " ")
	if !strings.HasPrefix(heading, "profile ") && !strings.HasPrefix(heading, "services ") {
		heading = "profile " + heading
	}
	if files[heading] == nil {
		files[heading] = awsSection{}
	}
	for _, key := range from.Keys() {
		files[heading][key.Name()] = key.Value()
		parent := key.Name()
		for _, line := range key.NestedValues() {
			name, value, assigns := strings.Cut(line, "=")
			name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
			if assigns && value == "" && !strings.ContainsAny(name, "#;") { // the next parent, if all the section is indented
				parent = name
			} else {
				files[heading][parent+"."+name] = value
			}
		}
	}
}

func expandHome(path string) string {
	below, is := strings.CutPrefix(path, "~/")
	if !is {
		return path
	}
	home, _ := os.UserHomeDir() // without one, there is no such file
	return filepath.Join("/", home, below)
}

// A profile is the user's AWS settings, in variables and in files.
type profile struct {
	name          string
	own, services awsSection
	files         awsFiles
}

func readProfile() (profile, error) {
	files, err := readAWSFiles()
	if err != nil {
		return profile{}, err
	}
	chosen := cmp.Or(variable("AWS_PROFILE"), variable("AWS_DEFAULT_PROFILE"), setting{value: "default"})
	p := profile{name: chosen.value, own: files["profile "+chosen.value], files: files}
	if p.own == nil {
		return p, fmt.Errorf("%s is %s, and neither of AWS's files has that profile", chosen.name, p.name)
	}
	services := p.setting("services")
	p.services = files["services "+services.value]
	if services.value != "" && p.services == nil {
		return p, fmt.Errorf("%s is %s, and AWS's config file has no [services %[2]s]", services.name, services.value)
	}
	if p.services["endpoint_url"] != "" {
		return p, fmt.Errorf(`endpoint_url in [services %s] must be indented, below a line "s3 ="`, services.value)
	}
	return p, nil
}

// A setting is a value, and how a message names it. One that is not set is zero.
type setting struct{ name, value string }

func newSetting(name, value string) setting {
	if value == "" {
		return setting{}
	}
	return setting{name, value}
}

func (s setting) isTrue() bool { return strings.EqualFold(s.value, "true") }

func variable(name string) setting { return newSetting(name, os.Getenv(name)) }

func (p profile) setting(name string) setting {
	return newSetting(name+" in the AWS profile "+p.name, p.own[name])
}

// either prefers the variable AWS_NAME to the profile's name.
func (p profile) either(name string) setting {
	return cmp.Or(variable("AWS_"+strings.ToUpper(name)), p.setting(name))
}

// endpoint looks where AWS's own tools do, in their order, and last where a plugin for older ones does.
func (p profile) endpoint(service string) setting {
	return cmp.Or(
		variable("AWS_ENDPOINT_URL_"+strings.ToUpper(service)),
		variable("AWS_ENDPOINT_URL"),
		newSetting("endpoint_url in [services "+p.own["services"]+"]", p.services[service+".endpoint_url"]),
		p.setting("endpoint_url"),
		p.setting(service+".endpoint_url"),
	)
}
