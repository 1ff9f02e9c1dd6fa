package textual

import (
	"strings"
	"time"
)

// plainDates read the same whatever the order of day, month and year is taken to be.
var plainDates = []string{
	"2006-01-02", "2006-1-2", "2006/1/2", "2006.01.02",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006",
}

var orderedDates = map[string][]string{
	"dmy": {"2.1.2006", "2/1/2006", "2-1-2006", "2/1/06", "02.01.06", "02-01-06"},
	"mdy": {"1/2/2006", "1-2-2006", "1/2/06", "01-02-06"},
	"ymd": {"06/01/02", "06.01.02", "06-01-02"},
}

var (
	localClocks = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"}
	zonedClocks = []string{
		"15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00", "15:04:05 Z07:00", "15:04:05 Z0700", "15:04:05 UTC",
	}
)

// readTime reads a date, which a time of day may follow.
func readTime(cell, order string) scalar {
	if len(cell) < 6 || len(cell) > 60 {
		return unread
	}
	day, clock := cell, ""
	if colon := strings.IndexByte(cell, ':'); colon >= 0 {
		gap := strings.LastIndexAny(cell[:colon], " T")
		if gap < 0 {
			return unread
		}
		day = strings.TrimRight(cell[:gap], ", ")
		clock = strings.ToUpper(cell[gap+1:])
	}
	midnight, ok := parseAny(day, plainDates[:1], orderedDates[order], plainDates[1:])
	if !ok {
		return unread
	} else if clock == "" {
		return scalar{kind: date, n: midnight.Unix()}
	}
	kind := localTime
	at, ok := parseAny(clock, localClocks)
	if !ok {
		kind = zonedTime
		at, ok = parseAny(clock, zonedClocks)
		if !ok {
			return unread
		}
	}
	sinceMidnight := at.Unix() - time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	return scalar{kind: kind, n: midnight.Unix() + sinceMidnight, nanos: at.Nanosecond()}
}

func parseAny(text string, layouts ...[]string) (t time.Time, ok bool) {
	for _, group := range layouts {
		for _, layout := range group {
			if parsed, err := time.Parse(layout, text); err == nil {
				return parsed, true
			}
		}
	}
	return t, false
}
