package hostfs

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"testing"

	"tunediff/agent/internal/testhost"
)

func openTree(t *testing.T, root string, reader *Identity) *Tree {
	tree, err := FS(root).Tree("/", reader)
	testhost.Must(t, err)
	t.Cleanup(func() { tree.Close() })
	return tree
}

func TestLinksStayInsideTheRoot(t *testing.T) {
	outer := testhost.Folder(t, map[string]string{
		"outside": "x", "root/etc/real": "x",
		"root/absolute": "-> /etc/real", "root/climbing": "-> ../../../etc/real", "root/folder": "-> etc",
		"root/escape": "-> ../outside", "root/escape2": "-> $ROOT/outside",
		"root/loop": "-> loop", "root/etc/mask": "-> /dev/null", "root/etc/mask2": "-> ../dev/null",
	})
	testhost.Must(t, syscall.Mkfifo(outer+"/root/pipe", 0o644))
	tree := openTree(t, outer+"/root", nil)
	for _, name := range []string{"/absolute", "/climbing", "/folder/real", "/../folder/../etc//real"} {
		file, err := tree.Open(name)
		testhost.Must(t, err)
		if file.Close(); file.Name() != "/etc/real" {
			t.Errorf("%s leads to %s", name, file.Name())
		}
	}
	for name, want := range map[string]error{
		"/escape": fs.ErrNotExist, "/escape2": fs.ErrNotExist, "/loop": syscall.ELOOP,
		"/etc/mask": ErrMasked, "/etc/mask2": ErrMasked, "/pipe": ErrNotRegular, "/etc": ErrNotRegular,
	} {
		if _, err := tree.Open(name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestKernelFilesAreNeverConfig(t *testing.T) {
	if _, err := openTree(t, "/", nil).Open("/proc/self/status"); !errors.Is(err, ErrNotRegular) {
		t.Errorf("got %v", err)
	}
}

func TestGlobSortsAndSkipsHiddenFiles(t *testing.T) {
	root := testhost.Folder(t, map[string]string{"b/1.conf": "", "a/2.conf": "", "a/.3.conf": "", "a/4.bak": "", "c/5.conf": "", "d": ""})
	got, err := openTree(t, root, nil).Glob("/[!c]/*.conf")
	if err != nil || !slices.Equal(got, []string{"/a/2.conf", "/b/1.conf"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestATreeOpensOnlyWhatItsReaderCould(t *testing.T) {
	testhost.NeedRoot(t)
	root := testhost.Folder(t, map[string]string{"public": "", "private": "", "group": "", "theirs": "", "closed/public": ""})
	testhost.Must(t, errors.Join(os.Chmod(root+"/private", 0o640), os.Chmod(root+"/closed", 0o700),
		os.Chmod(root+"/group", 0o640), os.Chown(root+"/group", 0, 77),
		os.Chmod(root+"/theirs", 0o600), os.Chown(root+"/theirs", 4000, 4000)))
	for _, c := range []struct {
		reader Identity
		want   []string
	}{
		{Identity{UID: 4000, GID: 4000, Groups: []int{77}, Capabilities: ^uint64(0)}, []string{"public", "group", "theirs"}},
		{Identity{}, []string{"public", "private", "group", "closed/public"}},
		{Identity{Capabilities: ^uint64(0)}, []string{"public", "private", "group", "theirs", "closed/public"}},
	} {
		var got []string
		for _, name := range []string{"public", "private", "group", "theirs", "closed/public"} {
			if file, err := openTree(t, root, &c.reader).Open("/" + name); err == nil {
				got = append(got, name)
				file.Close()
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v opened %v, want %v", c.reader, got, c.want)
		}
	}
	_, err := os.ReadFile(root + "/private")
	testhost.Must(t, err) // The agent itself lost nothing.
}
