package collect

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"tunediff/agent/internal/actuator"
	"tunediff/agent/internal/config"
	"tunediff/agent/internal/springconf"
)

func actuatorMetrics(found *statusSources) collector {
	const leastApart = 2 // A round of the metrics endpoint is dozens of requests.
	return askServices("actuator", found.all, often(leastApart), "no Spring Boot application is running")
}

// actuatorSource asks only endpoints that the application's settings expose, or that the operator named.
func actuatorSource(host survey, jvm process, folder string, app springApp, properties springconf.Properties) *statusSource {
	var operator config.Actuator
	for _, entry := range host.config.Actuators {
		if folder == "service/"+entry.Service+"/" {
			operator = entry
		}
	}
	endpoints := []string{"prometheus", "metrics"}
	var client *statusClient
	if base, err := url.Parse(strings.TrimSuffix(operator.URL, "/")); err == nil && base.Host != "" && host.networkOf[jvm.pid] != nil {
		client = &statusClient{owner: jvm, network: host.networkOf[jvm.pid], address: base.Host, base: *base}
	} else {
		if len(app.libraries) > 0 && !app.uses("spring-boot-actuator") {
			return notConfigured(folder, "the application does not include spring-boot-starter-actuator")
		}
		endpoints = slices.DeleteFunc(endpoints, func(name string) bool { return !isExposed(properties, name) })
		if len(endpoints) == 0 {
			return &statusSource{folder: folder, problem: unavailable{"not-exposed",
				"management.endpoints.web.exposure.include names neither prometheus nor metrics"}}
		}
		if client = managementClient(host, jvm, properties); client == nil {
			return &statusSource{folder: folder, problem: unavailable{"unreachable", "the application does not listen on its management port"}}
		}
	}
	client.login = operator.Login
	scraper := &actuatorScraper{client: client, member: folder + "metrics", endpoints: endpoints}
	scraper.metrics.OwnPath = strings.TrimSuffix(path.Join("/", webBasePath(properties)), "/")
	return &statusSource{folder: folder, facts: scraper.facts, ask: scraper.scrape}
}

func isExposed(properties springconf.Properties, endpoint string) bool {
	names := func(key string) bool {
		list := properties.List("management.endpoints.web.exposure." + key)
		return slices.Contains(list, endpoint) || slices.Contains(list, "*")
	}
	return names("include") && !names("exclude")
}

func webBasePath(properties springconf.Properties) string {
	return cmp.Or(properties.Get("management.endpoints.web.base-path"), "/actuator")
}

func managementClient(host survey, jvm process, properties springconf.Properties) *statusClient {
	onPort := func(text string) *statusClient {
		port, _ := strconv.ParseUint(text, 10, 16)
		return host.clientFor(jvm, netip.Addr{}, uint16(port))
	}
	main := cmp.Or(properties.Get("server.port"), "8080")
	port := cmp.Or(properties.Get("management.server.port"), main)
	client, server := onPort(port), "management.server."
	prefix := cmp.Or(properties.Get("management.server.base-path"), properties.Get("management.server.servlet.context-path"))
	if port == main {
		server, prefix = "server.", path.Join("/", properties.Get("server.servlet.context-path"),
			properties.Get("spring.mvc.servlet.path"), properties.Get("spring.webflux.base-path"))
		// The port may come from a variable that the agent does not read.
		if held := host.ports[jvm.pid]; client == nil && len(held) == 1 {
			client = host.clientFor(jvm, netip.Addr{}, held[0].Port())
		}
	}
	if client == nil {
		return nil
	}
	client.base.Path = strings.TrimSuffix(path.Join("/", prefix, webBasePath(properties)), "/")
	if usesTLS(properties, server) {
		client.base.Scheme = "https"
	}
	return client
}

// usesTLS knows that the management server takes the main server's TLS settings unless it has its own.
func usesTLS(properties springconf.Properties, server string) bool {
	for _, prefix := range []string{server, "server."} {
		if enabled := properties.Get(prefix + "ssl.enabled"); enabled != "" {
			return enabled == "true"
		}
		if cmp.Or(properties.Get(prefix+"ssl.key-store"), properties.Get(prefix+"ssl.bundle"), properties.Get(prefix+"ssl.certificate")) != "" {
			return true
		}
	}
	return false
}

type actuatorScraper struct {
	client    *statusClient
	member    string
	endpoints []string // that may still work, best first
	metrics   actuator.Metrics
	answered  bool
}

func (s *actuatorScraper) facts() string {
	return s.client.facts() + "source = " + s.endpoints[0] + "\n"
}

func (s *actuatorScraper) scrape(ctx context.Context, r *recorder) error {
	defer s.client.hangUp()
	get := func(path string) ([]byte, error) { return s.client.get(ctx, path) }
	emit := func(found actuator.Series) {
		s.answered = true
		r.frame(s.member, found.Text())
	}
	if s.endpoints[0] == "prometheus" {
		found, err := actuator.Prometheus(get, s.metrics.OwnPath)
		if err == nil {
			emit(found)
		}
		if !errors.As(err, new(unavailable)) || len(s.endpoints) == 1 || s.answered {
			return err
		}
		s.endpoints = s.endpoints[1:]
	}
	s.metrics.Get = get
	return s.metrics.Read(emit)
}
