package main

import (
	"context"

	"tunediff/agent/internal/config"
	"tunediff/agent/internal/daemon"
)

var applyCommands []command

func equipApply(context.Context, *daemon.Daemon, config.Config, string) {}
