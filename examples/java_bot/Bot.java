// A backgammon bot that hits, and leaves few blots. Try it: dicecup play examples/java_bot random

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public class Bot {
    static final int BAR = 24, POINTS = 25;

    // The board after a play is seen from the opponent, so its checkers come first.
    static int merit(String[] words) {
        int score = 2 * Integer.parseInt(words[2 + BAR]);
        for (int point = 0; point < POINTS; point++) {
            int ours = Integer.parseInt(words[2 + POINTS + point]);
            score -= 3 * ours + (ours == 1 ? 1 : 0);
        }
        return score;
    }

    public static void main(String[] arguments) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready text");
        String decision = "play";
        for (String line; (line = input.readLine()) != null; ) {
            if (line.startsWith("cube ")) decision = line.split(" ")[1]; // only under rules with a cube
            if (!line.startsWith("plays ")) continue; // the turn, the dice and the board
            String best = "";
            int bestMerit = Integer.MIN_VALUE;
            for (int left = Integer.parseInt(line.substring("plays ".length())); left > 0; left--) {
                String[] words = input.readLine().split(" ", 3 + 2 * POINTS); // "play", a count, a board, the move
                if (merit(words) > bestMerit) {
                    bestMerit = merit(words);
                    best = words[words.length - 1];
                }
            }
            System.out.println(decision.equals("double") ? "roll" : decision.equals("take") ? "take" : best);
        }
    }
}
