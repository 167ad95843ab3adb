package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"tunediff/agent/internal/lazy"
)

// MaxLoadAmount bounds every rate and number of clients.
const MaxLoadAmount = 1_000_000

const maxLoadTargets, maxURLLength = 100, 2000

// LoadTests is the load that the server may ask this host to make. Without targets it is none.
type LoadTests struct {
	Targets        []LoadTarget  `yaml:"targets"`
	MaxRate        int           `yaml:"max_rate"`
	MaxConcurrency int           `yaml:"max_concurrency"`
	MaxDuration    time.Duration `yaml:"max_duration"`
	MaxPerDay      time.Duration `yaml:"max_per_day"`
}

// LoadTarget is one request that may be sent again and again.
type LoadTarget struct {
	Name           string            `yaml:"name"`
	URL            string            `yaml:"url"`
	Method         string            `yaml:"method"`
	Headers        map[string]string `yaml:"headers"`
	Body           string            `yaml:"body"`
	BodyFile       string            `yaml:"body_file"`
	CAFile         string            `yaml:"ca_file"`
	NewConnections bool              `yaml:"new_connections"`
}

var (
	targetName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)
	headerName = lazy.Regexp("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	methods    = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
)

func defaultLoadTests() LoadTests {
	return LoadTests{MaxRate: 1000, MaxConcurrency: 100, MaxDuration: 5 * time.Minute, MaxPerDay: 2 * time.Hour}
}

// Target finds a target by its name.
func (l LoadTests) Target(name string) (LoadTarget, bool) {
	if i := slices.IndexFunc(l.Targets, func(t LoadTarget) bool { return t.Name == name }); i >= 0 {
		return l.Targets[i], true
	}
	return LoadTarget{}, false
}

func (l LoadTests) check() error {
	switch {
	case l.MaxRate < 1 || l.MaxRate > MaxLoadAmount:
		return errors.New("load.max_rate must be from 1 to 1000000")
	case l.MaxConcurrency < 1 || l.MaxConcurrency > MaxLoadAmount:
		return errors.New("load.max_concurrency must be from 1 to 1000000")
	case l.MaxDuration < time.Second || l.MaxDuration > 24*time.Hour:
		return errors.New("load.max_duration must be from 1s to 24h")
	case l.MaxPerDay < l.MaxDuration:
		return fmt.Errorf("load.max_per_day is %s, and must be at least load.max_duration", l.MaxPerDay)
	case len(l.Targets) > maxLoadTargets:
		return fmt.Errorf("load.targets can hold at most %d", maxLoadTargets)
	}
	named := map[string]bool{}
	for i, target := range l.Targets {
		err := target.Check()
		if !targetName().MatchString(target.Name) {
			err = errors.New("name must be up to 64 letters, digits, dots, dashes and underscores")
		} else if named[target.Name] {
			err = fmt.Errorf("another target is named %s", target.Name)
		}
		if err != nil {
			return fmt.Errorf("load target %d: %w", i+1, err)
		}
		named[target.Name] = true
	}
	return nil
}

// Check says why the request cannot be sent. It quotes no value, which could be a secret.
func (t LoadTarget) Check() error {
	address, err := url.Parse(t.URL)
	switch {
	case err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") ||
		strings.Contains(t.URL, " ") || len(t.URL) > maxURLLength:
		return errors.New("the URL must look like http://127.0.0.1:8080/path")
	case address.User != nil:
		return errors.New("put the login in an Authorization header, not in the URL")
	case t.Method != "" && !slices.Contains(methods, t.Method):
		return fmt.Errorf("the method must be one of %s", strings.Join(methods, ", "))
	case t.Body != "" && t.BodyFile != "":
		return errors.New("give a body or a body file, not both")
	}
	for name, value := range t.Headers {
		if !headerName().MatchString(name) {
			return errors.New("a header's name is not valid")
		}
		if strings.ContainsAny(value, "\r\n\x00") {
			return fmt.Errorf("the header %s must be one line", name)
		}
	}
	return nil
}
