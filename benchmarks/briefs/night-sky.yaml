topic: Getting started with stargazing
audience: City dwellers with no equipment
words: 2500
keywords: [stargazing]
must_cover: [light pollution, binoculars and telescopes compared, finding the planets]
avoid: [astrology]
