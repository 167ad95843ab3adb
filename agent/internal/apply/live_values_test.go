package apply

import "testing"

func TestAUnitIsFoundOnlyAmongTheSystemsOwn(t *testing.T) {
	for cgroups, want := range map[string]bool{
		"0::/system.slice/shop.service\n":                                     true,
		"3:cpu:/\n1:name=systemd:/a.slice/a-b.slice/shop.service/worker\n":    true,
		"0::/system.slice/workshop.service\n":                                 false,
		"0::/user.slice/user-1.slice/user@1.service/app.slice/shop.service\n": false,
		"0::/lxc.payload.web/system.slice/shop.service\n":                     false,
	} {
		if isInUnit(cgroups, "shop.service") != want {
			t.Errorf("%q: want %t", cgroups, want)
		}
	}
}

func TestListenAddressesAreReadAsNginxDoes(t *testing.T) {
	for address, want := range map[string]string{"443": "0.0.0.0 443", "*:81": "0.0.0.0 81", "10.0.0.1": "10.0.0.1 80",
		"[::]:443": ":: 443", "[::1]": "::1 80", "localhost:8080": "localhost 8080"} {
		if host, port := splitListen(address); host+" "+port != want {
			t.Errorf("%s: got %s %s", address, host, port)
		}
	}
}

func TestASysctlIsRecognisedAsTheKernelRewritesIt(t *testing.T) {
	ports := sysctl{Key: "net.ipv4.ip_local_reserved_ports", Value: "9001,8080,9000"}
	rounded := sysctl{Value: "3000", RoundsUp: true}
	if !ports.holds("8080,9000-9001") || ports.holds("8080,9000") || !rounded.holds("4096") || rounded.holds("2048") || rounded.holds("8192") {
		t.Error("a live value was misjudged")
	}
}
