// Package client speaks to the TuneDiff server, and keeps the agent's enrolment.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	requestTimeout = 2 * time.Minute
	maxReply       = 64 << 10
	maxDetail      = 500
)

var httpClient = &http.Client{
	Timeout: requestTimeout,
	// The agent connects to its own server only, and a credential goes nowhere else.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Client calls one server.
type Client struct {
	Server       string
	Credential   string
	AgentVersion string
}

// Refusal is an answer other than success.
type Refusal struct {
	Status     int
	Detail     string
	RetryAfter time.Duration
}

func (r *Refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the server answered %d %s: %s", r.Status, http.StatusText(r.Status), r.Detail), ": ")
}

// BlamesBundle reports whether the server will never take the bundle that it was sent.
func (r *Refusal) BlamesBundle() bool {
	switch r.Status {
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// ParseServer checks a server's address, and returns it in the form that is stored.
func ParseServer(address string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return "", errors.New("the server's address must look like https://tunediff.example.com")
	}
	if parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return "", errors.New("the server's address must have no user name, query or fragment")
	}
	parsed.Host = strings.ToLower(parsed.Host)
	return strings.TrimRight(parsed.String(), "/"), nil
}

// IsExposed reports whether requests to the server would cross a network unencrypted.
func IsExposed(server string) bool {
	parsed, err := url.Parse(server)
	return err == nil && parsed.Scheme == "http" && parsed.Hostname() != "localhost" && !net.ParseIP(parsed.Hostname()).IsLoopback()
}

// Enroll trades an enrolment token for this host's own credential.
func (c Client) Enroll(ctx context.Context, token, hostname, machineID string) (Enrollment, error) {
	body, err := json.Marshal(map[string]string{
		"token": token, "hostname": hostname, "machine_id": machineID, "agent_version": c.AgentVersion,
	})
	if err != nil {
		return Enrollment{}, err
	}
	var enrollment Enrollment
	if err := c.post(ctx, "enroll", "application/json", body, &enrollment); err != nil {
		return Enrollment{}, err
	}
	if enrollment.Credential == "" {
		return Enrollment{}, c.notTuneDiff()
	}
	enrollment.Server = c.Server
	return enrollment, nil
}

// Receipt is the server's word that a bundle is stored.
type Receipt struct {
	ID        string
	Duplicate bool
}

// Upload sends a bundle. Sending one twice stores it once.
func (c Client) Upload(ctx context.Context, bundle []byte) (Receipt, error) {
	var reply struct {
		ID        json.RawMessage `json:"id"`
		Duplicate bool            `json:"duplicate"`
	}
	if err := c.post(ctx, "bundles", "application/gzip", bundle, &reply); err != nil {
		return Receipt{}, err
	}
	if len(reply.ID) == 0 {
		return Receipt{}, c.notTuneDiff()
	}
	return Receipt{strings.Trim(string(reply.ID), `"`), reply.Duplicate}, nil
}

func (c Client) post(ctx context.Context, route, contentType string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Server+"/api/v1/agent/"+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Close = true // The next request is minutes away.
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("User-Agent", "tunediff-agent/"+c.AgentVersion)
	if c.Credential != "" {
		request.Header.Set("Authorization", "Bearer "+c.Credential)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach %s: %w", c.Server, cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	switch {
	case response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated:
		return refusal(response, text)
	case err != nil:
		return fmt.Errorf("the answer of %s broke off: %w", c.Server, err)
	case json.Unmarshal(text, reply) != nil:
		return c.notTuneDiff()
	}
	return nil
}

func (c Client) notTuneDiff() error {
	return fmt.Errorf("%s does not answer like a TuneDiff server", c.Server)
}

func refusal(response *http.Response, text []byte) *Refusal {
	var problem struct{ Title, Detail string }
	_ = json.Unmarshal(text, &problem) // A proxy's error page has no detail, and the status speaks alone.
	detail := cmp.Or(problem.Detail, problem.Title)
	if location := response.Header.Get("Location"); location != "" {
		detail = "it redirects to " + location + ", and the agent follows no redirects"
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return &Refusal{response.StatusCode, detail[:min(len(detail), maxDetail)], time.Duration(seconds) * time.Second}
}
