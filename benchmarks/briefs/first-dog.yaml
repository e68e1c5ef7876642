topic: Your first year with a rescue dog
audience: Families who have never had a dog
words: 5000
keywords: [rescue dog]
must_cover: [the first week at home, separation anxiety, vet visits and vaccinations, children and dogs]
