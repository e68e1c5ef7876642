topic: Why you should use a password manager
audience: People who reuse the same password everywhere
words: 800
keywords: [password manager]
must_cover: [choosing a master password, two-factor authentication]
