package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"tunediff/agent/internal/config"
)

// The Micrometer gauge that shows each property.
var meters = map[string]string{
	"server.tomcat.threads.max":                  "tomcat.threads.config.max",
	"server.tomcat.max-threads":                  "tomcat.threads.config.max",
	"server.tomcat.max-connections":              "tomcat.connections.config.max",
	"spring.datasource.hikari.maximum-pool-size": "hikaricp.connections.max",
}

const meterTimeout = 5 * time.Second

// No proxy and no redirect: only the address that the operator gave.
var meterClient = http.Client{
	Timeout:       meterTimeout,
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (w *work) readMeter(ctx context.Context, service config.Service, meter string) (string, error) {
	if service.Actuator == "" {
		return "", unobservable("this host's config gives no actuator for " + service.Name)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(service.Actuator, "/")+"/metrics/"+meter, nil)
	if err != nil {
		return "", err
	}
	for _, login := range w.settings.Actuators {
		if login.Service == service.Name && login.User != "" {
			password, err := login.Secret()
			if err != nil {
				return "", unobservable(err.Error())
			}
			request.SetBasicAuth(login.User, password)
		}
	}
	response, err := meterClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer struct {
		Measurements  []struct{ Value float64 }
		AvailableTags []struct{ Values []string }
	}
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, maxOutput)).Decode(&answer) != nil || len(answer.Measurements) != 1 {
		return "", unobservable(fmt.Sprintf("Actuator does not give %s (HTTP %d)", meter, response.StatusCode))
	}
	for _, tag := range answer.AvailableTags {
		if len(tag.Values) > 1 {
			return "", unobservable(meter + " is the sum of several pools")
		}
	}
	if answer.Measurements[0].Value < 0 {
		return "", unobservable(meter + " has no value, as with virtual threads")
	}
	return strconv.FormatFloat(answer.Measurements[0].Value, 'f', -1, 64), nil
}
