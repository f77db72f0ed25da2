package server

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/lisplang"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

func TestHealthSaysWhyGrantsWait(t *testing.T) {
	t.Parallel()
	g, dir := gatetest.Init(t, gatetest.Pin(lisplang.Language(), gatetest.Well), gate.Policy{})
	s := serve(t, g, Config{})
	request, reader := s.proofFor("ada"), Must(sql.Open("sqlite", filepath.Join(dir, "ledger.db")))
	reading, records := Must(reader.Begin()), 0
	Must(0, reading.QueryRow("SELECT count(*) FROM records").Scan(&records))
	s.want("before a grant", s.get(healthPath), 503, "grants wait")
	granted := make(chan answer)
	go func() { granted <- s.post(api.KeysPath, request) }()
	s.want("during one", s.get(healthPath), 503, "grants wait")
	Must(0, reading.Rollback())
	Must(0, reader.Close())
	s.want("the grant that waited", <-granted, 200, "")
	s.want("afterwards", s.get(healthPath), 200, "")
}

func TestAWrongAddressGivesABrowserAPage(t *testing.T) {
	s := serve(t, gatetest.New(t, gate.Policy{}), Config{})
	a := s.request(http.MethodGet, "/a/b", "", "Accept", "text/html,*/*")
	if s.want("a browser", a, 404, `href="`+s.url+`/"`); !strings.HasPrefix(a.header.Get("Content-Type"), "text/html") {
		t.Errorf("got %v", a.header)
	}
}
