// Package client speaks to the TuneDiff server, and keeps the agent's enrolment.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
)

const maxReply = 1 << 20

// Client calls one server. It is safe for concurrent use.
type Client struct {
	Route
	agentVersion string
	http         *http.Client

	mutex      sync.RWMutex // held for reading through each request, so that none is in flight as the credential changes
	credential string
}

// New returns a client. The enrolment's credential is empty until the host has enrolled.
func New(enrollment Enrollment, agentVersion string) (*Client, error) {
	httpClient, err := enrollment.httpClient()
	return &Client{Route: enrollment.Route, credential: enrollment.Credential, agentVersion: agentVersion, http: httpClient}, err
}

// Enroll trades an enrolment token for this host's own credential.
func (c *Client) Enroll(ctx context.Context, token string, machine Machine) (Enrollment, error) {
	return c.askForCredential(ctx, "enroll", struct {
		Machine
		Token string `json:"token"`
	}{machine, token})
}

// Rotate replaces the credential, in the state folder too. The server honours
// the old one until the new one is used, so failing at any step loses nothing.
func (c *Client) Rotate(ctx context.Context, stateDir string) error {
	slot, err := NewSlot(stateDir)
	if err != nil {
		return err
	}
	defer slot.Discard()
	enrollment, err := c.askForCredential(ctx, "credential", struct{}{})
	if err == nil {
		err = slot.Save(enrollment)
	}
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.credential = enrollment.Credential
	return nil
}

func (c *Client) askForCredential(ctx context.Context, route string, body any) (Enrollment, error) {
	var enrollment Enrollment
	if err := c.postJSON(ctx, route, body, &enrollment); err != nil {
		return Enrollment{}, err
	}
	if enrollment.Credential == "" {
		return Enrollment{}, c.notTuneDiff()
	}
	enrollment.Route = c.Route
	return enrollment, nil
}

// Poll says that the agent is alive, and fetches its orders.
func (c *Client) Poll(ctx context.Context, poll Poll) (Answer, error) {
	var answer Answer
	err := c.postJSON(ctx, "poll", poll, &answer)
	if err == nil && answer.PollSeconds <= 0 {
		err = c.notTuneDiff()
	}
	return answer, err
}

// Upload sends a bundle. Sending one twice stores it once.
func (c *Client) Upload(ctx context.Context, bundle []byte) (Receipt, error) {
	var receipt Receipt
	err := c.post(ctx, "bundles", "application/gzip", bundle, &receipt)
	if err == nil && receipt.ID == "" {
		err = c.notTuneDiff()
	}
	return receipt, err
}

func (c *Client) postJSON(ctx context.Context, route string, body, reply any) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return c.post(ctx, route, "application/json", text, reply)
}

func (c *Client) post(ctx context.Context, route, contentType string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Server+"/api/v1/agent/"+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("User-Agent", "tunediff-agent/"+c.agentVersion)
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	if c.credential != "" {
		request.Header.Set("Authorization", "Bearer "+c.credential)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return c.unreachable(err)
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

func (c *Client) unreachable(err error) error {
	remedy := ""
	if errors.As(err, new(x509.UnknownAuthorityError)) {
		remedy = " (for a private CA, enrol with --ca-file FILE)"
	}
	return fmt.Errorf("cannot reach %s: %w%s", c.Server, cmp.Or(errors.Unwrap(err), err), remedy)
}

func (c *Client) notTuneDiff() error {
	return fmt.Errorf("%s does not answer like a TuneDiff server", c.Server)
}
