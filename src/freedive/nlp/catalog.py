"""Each measure, by the name of its command."""

from freedive.nlp.entropy import ShannonEntropy
from freedive.nlp.lists import EnhancedOccurrenceCounter
from freedive.nlp.measure import Measure
from freedive.nlp.prose import SentenceLength, SentimentAnalysis
from freedive.nlp.readability import FleschReadingEase, TextStandard
from freedive.nlp.terms import ConditionalCounter, OccurrenceCounter
from freedive.nlp.words import WordCounter

commands: dict[str, type[Measure]] = {
    "count_words": WordCounter,
    "count_occurrences": OccurrenceCounter,
    "enhanced_count_occurrences": EnhancedOccurrenceCounter,
    "shannon_entropy": ShannonEntropy,
    "count_conditionals": ConditionalCounter,
    "sentence_length": SentenceLength,
    "sentiment_analysis": SentimentAnalysis,
    "flesch_reading_ease": FleschReadingEase,
    "text_standard": TextStandard,
}
