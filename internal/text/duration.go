package text

import (
	"fmt"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Duration writes a length of time as people do: 30d, 1h30m, 45s.
func Duration(d time.Duration) string {
	if d >= day && d%day == 0 {
		return fmt.Sprint(int64(d/day), "d")
	}
	written := d.String()
	if strings.HasSuffix(written, "m0s") {
		written = strings.TrimSuffix(written, "0s")
	}
	if strings.HasSuffix(written, "h0m") {
		written = strings.TrimSuffix(written, "0m")
	}
	return written
}

// SpeltDuration writes a length of time in its largest whole unit: 30 days, 90 minutes.
func SpeltDuration(d time.Duration) string {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"day", day}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second}} {
		if d%unit.length == 0 {
			return Count(int(d/unit.length), unit.name)
		}
	}
	return d.String()
}
