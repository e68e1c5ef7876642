topic: How to keep a sourdough starter alive
audience: Home bakers who bake once a week
words: 800
keywords: [sourdough starter]
must_cover: [storing the starter in the fridge, signs of mould]
