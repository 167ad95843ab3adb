package client

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const requestTimeout = 2 * time.Minute

// Direct is the Proxy of a route that uses none, whatever the environment says.
const Direct = "none"

// Route is how to reach a server.
type Route struct {
	Server string `json:"server"`
	CA     string `json:"ca,omitempty"`    // PEM certificates, trusted in place of the system's
	Proxy  string `json:"proxy,omitempty"` // a URL, Direct, or empty to follow the environment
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

// ParseCA returns the certificates of a PEM file, without any key that it holds too.
func ParseCA(text []byte) (string, error) {
	var certificates []byte
	text = []byte(strings.TrimPrefix(string(text), "\ufeff"))
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	if certificates == nil {
		return "", errors.New("it holds no PEM certificate")
	}
	return string(certificates), nil
}

// ProxyInEnvironment is the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for a server, if any.
func ProxyInEnvironment(server string) string {
	if request, err := http.NewRequest(http.MethodPost, server, nil); err == nil {
		if proxy, _ := http.ProxyFromEnvironment(request); proxy != nil {
			return proxy.String()
		}
	}
	return ""
}

func (r Route) httpClient() (*http.Client, error) {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 30 * time.Second,
		TLSClientConfig:     &tls.Config{ClientSessionCache: tls.NewLRUClientSessionCache(2)},
		DisableKeepAlives:   true, // A server cannot hold a connection open for every agent.
	}
	if r.Proxy == Direct {
		transport.Proxy = nil
	} else if r.Proxy != "" {
		proxy, err := url.Parse(r.Proxy)
		if err != nil || proxy.Hostname() == "" { // The cause would repeat the URL, and any password in it.
			return nil, errors.New("the proxy must look like http://proxy.example.com:3128, or be " + Direct)
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	if r.CA != "" {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(r.CA))
	}
	return &http.Client{
		Transport: transport,
		Timeout:   requestTimeout,
		// The agent connects to its own server only, and a credential goes nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}
