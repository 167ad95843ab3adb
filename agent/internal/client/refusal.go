package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	maxDetail     = 500
	maxRetryAfter = time.Hour
)

// Refusal is an answer other than success.
type Refusal struct {
	Status     int
	Code       string
	Detail     string
	RetryAfter time.Duration
}

func (r *Refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the server answered %d %s: %s", r.Status, http.StatusText(r.Status), r.Detail), ": ")
}

// AsRefusal returns the refusal in err, or an empty one.
func AsRefusal(err error) *Refusal {
	refusal := new(Refusal)
	errors.As(err, &refusal)
	return refusal
}

// BlamesBundle reports whether the server will never take the bundle that it was sent.
func (r *Refusal) BlamesBundle() bool {
	switch r.Status {
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return !r.BlamesIdentity()
	}
	return false
}

// BlamesIdentity reports whether this host must enrol again.
func (r *Refusal) BlamesIdentity() bool {
	return r.Status == http.StatusUnauthorized || r.Code == "cloned"
}

func refusal(response *http.Response, text []byte) *Refusal {
	var problem struct{ Title, Detail, Code string }
	_ = json.Unmarshal(text, &problem) // A proxy's error page has no detail, and the status speaks alone.
	detail := cmp.Or(problem.Detail, problem.Title)
	if location := response.Header.Get("Location"); location != "" {
		detail = "it redirects to " + location + ", and the agent follows no redirects"
	}
	return &Refusal{response.StatusCode, problem.Code, detail[:min(len(detail), maxDetail)], retryAfter(response.Header)}
}

// retryAfter reads seconds, or a date, which is by the server's clock.
func retryAfter(header http.Header) time.Duration {
	seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 32)
	wait := time.Duration(seconds) * time.Second
	if until, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		sent, _ := http.ParseTime(header.Get("Date"))
		wait = until.Sub(cmp.Or(sent, time.Now()))
	}
	return min(max(wait, 0), maxRetryAfter)
}
