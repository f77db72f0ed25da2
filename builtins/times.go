package builtins

import (
	"math"
	"strings"
	"time"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func timeFunctions() eval.Topic {
	return eval.Topic{Name: "times", Builtins: []eval.Builtin{
		{
			Usage:   "time->seconds time:string",
			Doc:     "The seconds since 1970 of an RFC 3339 time, or of a date in UTC. Compare and sort times by this, since their text has a zone.",
			Example: `(time->seconds "2031-03-04T14:00:00+05:00") => 1930381200`,
			Run:     timeToSeconds,
		},
		{
			Usage:   "seconds->time seconds:number",
			Doc:     "The time so many seconds after 1970 began, as RFC 3339 text in UTC.",
			Example: `(seconds->time 1930381200) => "2031-03-04T09:00:00Z"`,
			Run:     secondsToTime,
		},
	}}
}

const timeSteps = 8

func timeToSeconds(m machine, args []value) value {
	const longest = 64
	m.Spend(timeSteps, 0)
	if s := args[0].Text(); len(s) <= longest {
		for _, layout := range []string{time.RFC3339, time.DateOnly} {
			switch t, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(s), " ", "T", 1), time.UTC); {
			case err != nil:
			case t.Nanosecond() == 0:
				return lisp.Int(t.Unix())
			default:
				return lisp.Float(float64(t.Unix()) + float64(t.Nanosecond())/1e9)
			}
		}
	}
	m.RejectArgument(args, 0, `a time with its zone, such as "2031-03-04T14:00:00Z", or a date such as "2031-03-04"`)
	return lisp.Nil()
}

func secondsToTime(m machine, args []value) value {
	const earliest, latest = -62167219200, 253402300799 // the years 0 and 9999
	m.Spend(timeSteps, 32)
	seconds := toFloat(m, args[0])
	if seconds < earliest || seconds > latest {
		m.RejectArgument(args, 0, "seconds, and not milliseconds, within the years 0 to 9999")
	}
	whole := math.Floor(seconds)
	microseconds := math.Round((seconds - whole) * 1e6) // which is all that a float has of today's times
	return lisp.String(time.Unix(int64(whole), int64(microseconds)*1000).UTC().Format(time.RFC3339Nano))
}
