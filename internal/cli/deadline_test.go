package cli

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("--deadline, for a run that began at 22:00 in a zone two hours ahead", func(flag, want string) {
	deadline, err := parseDeadline(flag, time.FixedZone("", 2*60*60))
	if want == "" {
		Expect(err).To(MatchError(HavePrefix("write a duration")))
		return
	}
	Expect(err).NotTo(HaveOccurred())
	Expect(deadline(time.Date(2027, 3, 1, 20, 0, 0, 0, time.UTC)).UTC().Format("Jan 2 15:04")).To(Equal(want))
},
	Entry(nil, "1h30m", "Mar 1 21:30"), Entry(nil, "23:30", "Mar 1 21:30"), Entry(nil, "06:00", "Mar 2 04:00"),
	Entry(nil, "21:00Z", "Mar 1 21:00"), Entry(nil, "2027-03-05 06:00", "Mar 5 04:00"),
	Entry(nil, "2027-03-05T06:00:00-05:00", "Mar 5 11:00"), Entry(nil, "-1h", ""), Entry(nil, "soon", ""),
)
