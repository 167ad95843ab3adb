package hostfs

import (
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"tunediff/agent/internal/testhost"
)

func TestDescriptorsAreFoundAcrossGaps(t *testing.T) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	testhost.Must(t, err)
	defer unix.Close(socket)
	var stat unix.Stat_t
	testhost.Must(t, unix.Fstat(socket, &stat))
	var want, got []Descriptor
	for number := 300; number < 700; number++ {
		if number%7 < 2 || number > 650 {
			testhost.Must(t, unix.Dup3(socket, number, 0))
			defer unix.Close(number)
			want = append(want, Descriptor{number, stat.Ino})
		}
	}
	testhost.Must(t, FS("/").EachDescriptor("/proc/self/fd", 299, nil, func(d Descriptor) bool { got = append(got, d); return true }))
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
