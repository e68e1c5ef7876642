topic: How to give useful code reviews
audience: Developers in their first team
words: 2500
keywords: [code review]
tone: Frank and practical
must_cover: [keeping pull requests small, handling disagreement, automated checks]
