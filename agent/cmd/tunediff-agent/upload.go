package main

import (
	"bytes"
	"context"
	"flag"
	"os"

	"tunediff/agent/internal/hostfs"
)

// The server has the real limit. This one only spares the host's memory.
const maxUploadSize = 128 << 20

var gzipMagic = []byte{0x1f, 0x8b}

func uploadCommand(flags *flag.FlagSet) action {
	stateDir := stateDirFlag(flags)
	return func(ctx context.Context, out console, operands []string) error {
		captured, err := readBundle(operands[0])
		if err != nil {
			return badInput{err}
		}
		server, err := enrolledClient(*stateDir)
		if err != nil {
			return err
		}
		receipt, err := server.Upload(ctx, captured)
		if err != nil {
			return explainRefusal(err)
		}
		if receipt.Duplicate {
			out.say("The server already has %s, as bundle %s", operands[0], receipt.ID)
		} else {
			out.say("Uploaded %s as bundle %s", operands[0], receipt.ID)
		}
		return nil
	}
}

func readBundle(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	captured, err := hostfs.ReadAll(file, name, maxUploadSize)
	if err == nil && !bytes.HasPrefix(captured, gzipMagic) { // A mistyped name must not send a private file away.
		return nil, badUsage("%s is not a bundle: it is not gzip data", name)
	}
	return captured, err
}
