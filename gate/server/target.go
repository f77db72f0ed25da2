package server

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/internal/archive"
)

// An archiveCache packs each target once.
type archiveCache struct {
	mu     sync.Mutex
	target *gate.Target
	packed []byte

	screened *gate.Target
	withheld error // why that is not published
}

// withheld says why the target must not be published, or returns nil.
func (s *Server) withheld() error {
	d, err := s.gate.Describe()
	if err != nil {
		return err
	}
	c := &s.archives
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.screened != d.Target {
		c.screened, c.withheld = d.Target, d.Target.CheckPublishing()
	}
	return c.withheld
}

// of refuses a target that has the relay's token in it, since Python's data files are pinned too.
func (c *archiveCache) of(target *gate.Target, secret string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.target != target {
		bundle := target.Bundle()
		for name, contents := range bundle {
			if secret != "" && bytes.Contains(contents, []byte(secret)) {
				return nil, fmt.Errorf("the target's file %s holds the relay's token, so the target is not published; move that file, and pin the target again", name)
			}
		}
		packed, err := archive.Pack(bundle)
		if err != nil {
			return nil, err
		}
		c.target, c.packed = target, packed
	}
	return c.packed, nil
}

func (s *Server) serveTarget(x *exchange) error {
	if !s.config.PublishTarget {
		return newProblem(http.StatusNotFound, "usage", "this gate does not publish its target; get it from its source")
	}
	d, err := s.gate.Describe()
	if err != nil {
		return err
	}
	if err := s.withheld(); err != nil {
		const why = "the target is not published, because its pin may hold a secret, such as an .env file or a private key; its operator should retarget it"
		return fmt.Errorf("%w: %w", newProblem(http.StatusNotFound, "usage", why), err)
	}
	packed, err := s.archives.of(d.Target, s.config.RelayToken)
	if err == nil {
		err = s.charge(x, reading, 1+len(packed)>>20) // each MiB counts as a request
	}
	if err == nil {
		x.w.Header().Set("Content-Disposition", `attachment; filename="target.tar.gz"`)
		x.write(http.StatusOK, "application/gzip", packed)
	}
	return err
}
