topic: Keeping houseplants alive through winter
audience: Owners of a first few plants
words: 800
keywords: [houseplants in winter]
must_cover: [how often to water, dry air from radiators]
