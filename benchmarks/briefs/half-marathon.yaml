topic: Training for your first half marathon
audience: Adults who can already run five kilometres
words: 2500
keywords: [half marathon training]
must_cover: [the weekly long run, preventing injuries, what to eat on race day]
avoid: [supplements]
