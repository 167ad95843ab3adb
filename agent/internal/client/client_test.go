package client

import (
	"net/http"
	"testing"
	"time"
)

func TestRetryAfterIsSecondsOrADateByTheServersClock(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "90": 90 * time.Second, "99999999999": time.Hour,
		"Mon, 02 Jan 2006 15:06:05 GMT": 2 * time.Minute, "Mon, 02 Jan 2006 15:00:00 GMT": 0,
	} {
		if got := retryAfter(http.Header{"Retry-After": {value}, "Date": {"Mon, 02 Jan 2006 15:04:05 GMT"}}); got != want {
			t.Errorf("%q gave %s, not %s", value, got, want)
		}
	}
}
