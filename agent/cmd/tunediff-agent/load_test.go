package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"tunediff/agent/internal/load"
	"tunediff/agent/internal/testhost"
)

func TestLoadPrintsATableAndWritesItsResult(t *testing.T) {
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") == "k" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer target.Close()
	folder := testhost.Folder(t, map[string]string{"config.yaml": "load: {targets: [{name: shop, url: '" + target.URL + "', headers: {X-Key: k}}]}"})
	expect(t, 0, "2 of 2 clients were never served", "load", "shop", "--config", folder+"/config.yaml",
		"--concurrency", "2", "--warmup", "0s", "--duration", "1s", "--repeats", "1", "--output", folder+"/result.json")
	text, err := os.ReadFile(folder + "/result.json")
	testhost.Must(t, err)
	var result load.Result
	testhost.Must(t, json.Unmarshal(text, &result))
	if result.URL != target.URL || result.Repeats[0].Statuses[503] == 0 {
		t.Errorf("the file has %s", text)
	}
}

func TestLoadNamesWhatIsWrongWithItsUsage(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	empty := testhost.Folder(t, map[string]string{"config.yaml": ""}) + "/config.yaml"
	for cause, arguments := range map[string][]string{
		"either a concurrency or a rate": {gone.URL},
		"whole seconds":                  {gone.URL, "--rate", "1", "--duration", "1500ms"},
		"from 1 to 20 repeats":           {gone.URL, "--rate", "1", "--repeats", "0"},
		"'Name: value'":                  {gone.URL, "--rate", "1", "--header", "x"},
		"neither a URL":                  {"shop", "--rate", "1"},
	} {
		expect(t, 2, cause, append([]string{"load", "--config", empty}, arguments...)...)
	}
	expect(t, 1, "connection refused", "load", "--config", empty, gone.URL, "--rate", "1")
}
