package apply

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"tunediff/agent/internal/testhost"
)

func saved(t *testing.T, j Journal, number int, states ...State) (id string) {
	id = fmt.Sprintf("%08x-0000-4000-8000-000000000000", number)
	testhost.Must(t, os.MkdirAll(j.path("attempts", id), 0o700))
	for _, state := range states {
		testhost.Must(t, j.save(progress{Number: number, Attempt: Attempt{ID: id, State: state}}))
	}
	return id
}

func TestATornWriteLeavesTheStateBeforeIt(t *testing.T) {
	j := Journal(t.TempDir())
	id := saved(t, j, 1, Applying, Waiting, Confirmed)
	whole, _ := os.ReadFile(j.slotPath(id, 3))
	for _, torn := range [][]byte{nil, whole[:40], bytes.Replace(whole, []byte("confirmed"), []byte("reverting"), 1)} {
		testhost.Must(t, os.WriteFile(j.slotPath(id, 3), torn, 0o600))
		if p, err := j.find(id); err != nil || p.State != Waiting {
			t.Errorf("got %s, %v", p.State, err)
		}
	}
}

func TestAJournalOfALaterVersionIsNotGuessedAt(t *testing.T) {
	j := Journal(t.TempDir())
	id := saved(t, j, 1, Applying)
	testhost.Must(t, os.WriteFile(j.slotPath(id, 2), []byte(`{"version": 2}`), 0o600))
	_, err := j.Attempts()
	testhost.Contains(t, fmt.Sprint(err), "newer tunediff-agent")
}

func TestRefusalsDoNotPushOutAConfirmedChange(t *testing.T) {
	j := Journal(t.TempDir())
	kept := saved(t, j, 0, Confirmed)
	for number := range keptUndone + 2 {
		saved(t, j, number+1, Refused)
	}
	all, _ := j.all()
	j.prune(all)
	if all, _ = j.all(); len(all) != keptUndone+1 || all[0].ID != kept || all[1].Number != 3 {
		t.Errorf("%d are left, from %s", len(all), all[0].ID)
	}
}

func TestAJournalThatOthersCanWriteIsRefused(t *testing.T) {
	j := Journal(t.TempDir())
	testhost.Must(t, os.Chmod(string(j), 0o777))
	_, err := j.lock(t.Context())
	testhost.Contains(t, fmt.Sprint(err), "can be changed by another user")
}
