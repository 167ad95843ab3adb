package client

import "encoding/json"

// Machine is who the agent is. The boot and its age let the server tell a reboot from a clone.
type Machine struct {
	Hostname      string  `json:"hostname"`
	MachineID     string  `json:"machine_id"`
	AgentVersion  string  `json:"agent_version"`
	BootID        string  `json:"boot_id"`
	UptimeSeconds float64 `json:"uptime_seconds"`
	Arch          string  `json:"arch"`
	UID           int     `json:"uid"`
}

// Poll is what the agent tells the server every few seconds.
type Poll struct {
	Machine
	WaitingBundles int            `json:"waiting_bundles"`
	Accepts        []string       `json:"accepts,omitempty"` // the kinds of order that it takes
	Reports        []Report       `json:"reports,omitempty"`
	Status         map[string]any `json:"status,omitempty"` // what the host allows, and how it stands, by feature
}

// Answer is the server's reply to a poll.
type Answer struct {
	Orders      []Order `json:"orders"`
	PollSeconds int     `json:"poll_seconds"`
	Paused      bool    `json:"paused"`
}

// Order is a request from the server, which repeats it until it gets a report.
type Order struct {
	ID        string          `json:"id"`
	Kind      string          `json:"kind"`
	Arguments json.RawMessage `json:"arguments"`
}

// The states in a Report.
const (
	Running = "running"
	Done    = "done"
	Failed  = "failed"
)

// Report is how far an order has come.
type Report struct {
	ID     string         `json:"id"`
	State  string         `json:"state"`
	Error  string         `json:"error,omitempty"`
	Result map[string]any `json:"result,omitempty"`
}

// Receipt is the server's word that a bundle is stored.
type Receipt struct {
	ID        string `json:"id"`
	Duplicate bool   `json:"duplicate"`
}
