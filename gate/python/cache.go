package python

import (
	"fmt"
	"os"
	"sync"
)

// A cache has the latest few values. The zero cache is empty.
type cache[Key comparable, Value any] struct {
	mu     sync.Mutex
	values map[Key]Value
}

func (c *cache[Key, Value]) get(key Key) Value {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.values[key]
}

func (c *cache[Key, Value]) put(key Key, value Value) {
	const most = 16
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values == nil || len(c.values) >= most {
		c.values = map[Key]Value{}
	}
	c.values[key] = value
}

// stampOf returns a text that changes when one of some files or folders does.
func stampOf(paths ...string) (stamp string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprintln(path, info.ModTime().UnixNano(), info.Size())
		}
	}
	return stamp
}
