/* A backgammon bot that hits, and leaves few blots. Try it: dicecup play examples/c_bot random */
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { BAR = 24, POINTS = 25 };

/* Reads a count and that many numbers. */
static void read_list(int *numbers) {
    int count = 0;
    if (scanf("%d", &count) != 1) return;
    for (int i = 0; i < count && scanf("%d", &numbers[i]) == 1; i++) {}
}

/* The board after a play is seen from the opponent, so its checkers come first. */
static int merit(const int *board) {
    const int *theirs = board, *ours = board + POINTS;
    int score = 2 * theirs[BAR];
    for (int point = 0; point < POINTS; point++) score -= 3 * ours[point] + (ours[point] == 1);
    return score;
}

int main(void) {
    int time_ms, plays, dice[2], board[2 * POINTS];
    char move[256], best[256] = "", decision[8] = "play";
    setvbuf(stdout, NULL, _IOLBF, 0); /* each line must leave at once */
    puts("ready text");
    while (scanf(" turn %*s %*s %*s %d ", &time_ms) == 1) {
        /* The cube's line comes only under rules that have one. */
        if (scanf("cube %7s %*[^\n]", decision) == EOF || scanf(" dice") == EOF) return 1;
        read_list(dice);
        if (scanf(" board") == EOF) return 1;
        read_list(board);
        if (scanf(" plays %d", &plays) != 1) return 1;
        for (int best_merit = INT_MIN; plays--;) {
            if (scanf(" play") == EOF) return 1;
            read_list(board);
            if (scanf(" %255[^\n]", move) == 1 && merit(board) > best_merit) {
                best_merit = merit(board);
                strcpy(best, move);
            }
        }
        puts(!strcmp(decision, "double") ? "roll" : !strcmp(decision, "take") ? "take" : best);
    }
}
