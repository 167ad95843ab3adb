package config

import (
	"fmt"
	"strings"
	"testing"

	"tunediff/agent/internal/testhost"
)

func TestBadLoadSettingsNameTheirCauseAndNoSecret(t *testing.T) {
	const shop = "name: shop, url: 'http://127.0.0.1/'"
	for settings, cause := range map[string]string{
		"max_rate: 0":         "load.max_rate",
		"max_concurrency: -1": "load.max_concurrency",
		"max_duration: 3h":    "load.max_per_day",
		"targets: [{name: a b, url: 'http://127.0.0.1/'}]":         "load target 1: name",
		"targets: [{name: a, url: 'file:///hush'}]":                "the URL must look like",
		"targets: [{name: a, url: 'http://me:hush@127.0.0.1/'}]":   "Authorization header",
		"targets: [{" + shop + "}, {" + shop + "}]":                "load target 2: another target",
		"targets: [{" + shop + ", method: CONNECT}]":               "the method must be",
		"targets: [{" + shop + ", body: hush, body_file: /b}]":     "not both",
		"targets: [{" + shop + `, headers: {Key: "hush\nX: y"}}]`:  "one line",
		"targets: [{" + shop + `, headers: {"Bearer hush": "y"}}]`: "name is not valid",
	} {
		_, err := parse([]byte("load: {" + settings + "}"))
		testhost.Contains(t, fmt.Sprint(err), cause)
		if strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("a secret is in: %v", err)
		}
	}
}
