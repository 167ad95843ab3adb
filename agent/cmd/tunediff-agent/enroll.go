package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"strings"

	"tunediff/agent/internal/client"
	"tunediff/agent/internal/collect"
)

func stateDirFlag(flags *flag.FlagSet) *string {
	return flags.String("state-dir", client.DefaultStateDir(os.Geteuid()), "the `DIR` that keeps this host's enrolment")
}

func enrollCommand(flags *flag.FlagSet) action {
	address := flags.String("server", "", "the `URL` of the TuneDiff server")
	tokenFlag := flags.String("token", "", "an enrolment `TOKEN`; or set TUNEDIFF_ENROLL_TOKEN, which ps does not show")
	force := flags.Bool("force", false, "enrol again, and replace the credential")
	stateDir := stateDirFlag(flags)
	return func(ctx context.Context, out console, _ []string) error {
		token := strings.TrimSpace(cmp.Or(*tokenFlag, os.Getenv("TUNEDIFF_ENROLL_TOKEN")))
		if *address == "" || token == "" {
			return badUsage("enroll needs --server URL and --token TOKEN")
		}
		server, err := client.ParseServer(*address)
		if err != nil {
			return badInput{err}
		}
		switch known, err := client.Load(*stateDir); {
		case *force || errors.Is(err, client.ErrNotEnrolled):
		case err != nil:
			return badInput{err}
		case known.Server == server:
			out.say("Already enrolled with %s. Add --force to enrol again.", server)
			return nil
		default:
			return badUsage("this host is enrolled with %s; add --force to move it to %s", known.Server, server)
		}
		slot, err := client.NewSlot(*stateDir)
		if err != nil {
			return badInput{err}
		}
		defer slot.Discard()
		if client.IsExposed(server) {
			out.say("Warning: %s is not encrypted, so the credential and the bundles cross the network in the clear.", server)
		}
		host := collect.Identify("/")
		enrollment, err := client.Client{Server: server, AgentVersion: version}.Enroll(ctx, token, host.Hostname, host.MachineID)
		if err != nil {
			return err
		}
		if err := slot.Save(enrollment); err != nil {
			return err
		}
		out.say("Enrolled %s with %s", host.Hostname, server)
		return nil
	}
}

// enrolledClient connects as the host that a state folder describes.
func enrolledClient(stateDir string) (client.Client, error) {
	enrollment, err := client.Load(stateDir)
	if err != nil {
		return client.Client{}, badInput{err}
	}
	return client.Client{Server: enrollment.Server, Credential: enrollment.Credential, AgentVersion: version}, nil
}

// explainRefusal gives a refused upload its remedy, or its exit status.
func explainRefusal(err error) error {
	var refusal *client.Refusal
	switch {
	case !errors.As(err, &refusal):
	case refusal.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w (to get a new credential, run tunediff-agent enroll --force)", err)
	case refusal.BlamesBundle():
		return badInput{err}
	}
	return err
}
